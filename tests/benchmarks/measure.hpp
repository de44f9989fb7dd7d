// Checking and timing. Times are in microseconds.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "timing.hpp"
#include "workloads/check.hpp"
#include "workloads/runner.hpp"

namespace tenon::bench {

using cli::median;
using cli::microseconds_of;

using Action = std::function<void()>;

struct Contender {
  Action action;
  /// Runs a turn, with whatever must be set up around it.
  std::function<void(const Action&)> around = [](const Action& turn) { turn(); };
};

/// Each contender's median time for its action, over `repeats`. They take short turns, so that a noisy moment hits
/// them all: first to warm up and then to be measured, each for `seconds`.
std::vector<double> race(const std::vector<Contender>& contenders, double seconds, int repeats = 1);

/// Inputs, and what one launch must make of them.
struct Problem {
  Problem(const workloads::Workload& its_workload, const Signature& signature);

  /// Launches once on fresh inputs, and checks the result. It gives the time of the launch and wait.
  double check(workloads::Runner& runner) const;

  workloads::Workload workload;
  workloads::Values inputs;
  workloads::Expected expected;
  /// Without it, a wrong result throws.
  std::function<void(const std::string&)> on_mismatch;
};

/// Races runners that have built the problem's kernel, with `launches` before each wait. It checks each one before and
/// after, since a runtime may change to other code.
std::vector<double> race(const Problem& problem, const std::vector<workloads::Runner*>& runners, double seconds,
                         int launches = 1);

/// By its file's name, such as "tiny.cl".
workloads::Workload find_workload(const std::string& file);

}  // namespace tenon::bench
