// What this process holds of the machine.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <vector>

namespace tenon::test {

struct Footprint {
  std::size_t heap_bytes;  ///< In use. Under a sanitizer, whose allocator holds on to memory, both sizes are 0.
  std::size_t resident_bytes;
  std::size_t mappings;
  std::size_t threads;
  std::size_t descriptors;
};

Footprint footprint();
/// Those that have ended and are not yet collected count too.
std::vector<pid_t> child_processes();

}  // namespace tenon::test
