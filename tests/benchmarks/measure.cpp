#include "measure.hpp"

#include <stdexcept>

#include "support/support.hpp"

namespace tenon::bench {
namespace {

/// Uses a cache of its own, so that the runtime under test finds none warm.
Signature read_signature(const Source& source) {
  const test::TemporaryDirectory cache;
  return Engine(test::isolated_options({{"cache.directory", cache.path()}}))
      .compile(source, {.device = "cpu"})
      .signature();
}

std::vector<double> sample(const std::function<void()>& action, double seconds, std::size_t at_least) {
  std::vector<double> samples;
  for (double total = 0; total < seconds * 1e6 || samples.size() < at_least; total += samples.back()) {
    samples.push_back(microseconds(action));
  }
  return samples;
}

}  // namespace

Problem::Problem(workloads::Workload its_workload)
    : workload(std::move(its_workload)),
      inputs(make_inputs(workload, read_signature(workload.source))),
      expected(compute_reference(workload, inputs)) {}

void Problem::check(workloads::Runner& runner) const {
  workloads::Values outputs = inputs;
  runner.download(outputs);
  if (const std::string mismatch = find_mismatch(inputs, outputs, expected); !mismatch.empty()) {
    throw std::runtime_error(workload.name + " is wrong on " + runner.describe() + ": " + mismatch);
  }
}

Measurement measure(workloads::Runner& runner, const Problem& problem, double seconds) {
  const auto launch_and_wait = [&] {
    runner.launch();
    runner.finish();
  };
  Measurement result{.runtime = runner.describe(), .build_us = microseconds([&] { runner.build(problem.workload); })};
  runner.upload(problem.inputs);
  result.first_us = microseconds(launch_and_wait);
  problem.check(runner);

  sample(launch_and_wait, seconds, 0);
  runner.upload(problem.inputs);
  launch_and_wait();
  problem.check(runner);
  result.median_us = median(sample(launch_and_wait, seconds, 3));
  return result;
}

}  // namespace tenon::bench
