#include "support/process.hpp"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "support/support.hpp"

namespace tenon::test {

Footprint footprint() {
  const auto count = [](const char* folder) {
    return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator(folder), {}));
  };
  Footprint held{.threads = count("/proc/self/task"), .descriptors = count("/proc/self/fd")};
  if (is_sanitized) return held;
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  held.heap_bytes = heap.uordblks + heap.hblkhd;
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  held.resident_bytes = pages * getpagesize();
  held.mappings = std::ranges::count(read_file("/proc/self/maps"), '\n');
  return held;
}

std::vector<pid_t> child_processes() {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    siginfo_t ignored{};
    if (id > 0 && waitid(P_PID, id, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0) children.push_back(id);
  }
  return children;
}

}  // namespace tenon::test
