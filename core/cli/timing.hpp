// Host time, for `run` and `bench`.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace tenon::cli {

double microseconds_of(const auto& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// There must be at least one.
inline double median(std::vector<double> times) {
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

}  // namespace tenon::cli
