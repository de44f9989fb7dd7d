#pragma once

#include <fstream>
#include <string>

namespace tenon::test {

/// How many pieces of host code this process has loaded.
inline std::size_t mapped_kernels() {
  std::ifstream maps("/proc/self/maps");
  std::size_t count = 0;
  for (std::string line; std::getline(maps, line);) {
    count += line.contains("tenon-kernel") && line.contains(" r-xp ") ? 1 : 0;
  }
  return count;
}

}  // namespace tenon::test
