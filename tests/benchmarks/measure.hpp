// Times one workload on one runtime. Times are in microseconds.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "workloads/check.hpp"
#include "workloads/runner.hpp"

namespace tenon::bench {

template <class Action>
double microseconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}

/// Inputs, and what one launch must make of them.
struct Problem {
  explicit Problem(workloads::Workload its_workload);

  /// Throws unless the runner's buffers hold the result of one launch.
  void check(workloads::Runner& runner) const;

  workloads::Workload workload;
  workloads::Values inputs;
  workloads::Expected expected;
};

struct Measurement {
  std::string runtime;
  double build_us = 0;
  double first_us = 0;   ///< The first launch and wait, in which some runtimes compile.
  double median_us = 0;  ///< A launch and wait, after warming up.
};

/// Warms up for `seconds`, then measures for as long. It checks the first launch, and one after warming up, when the
/// runtime may have changed to other code.
Measurement measure(workloads::Runner& runner, const Problem& problem, double seconds);

}  // namespace tenon::bench
