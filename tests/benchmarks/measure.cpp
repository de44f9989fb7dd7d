#include "measure.hpp"

#include <stdexcept>

#include "support/support.hpp"

namespace tenon::bench {

std::vector<double> race(const std::vector<Contender>& contenders, double seconds, int repeats) {
  const double turn_us = std::min(20e3, seconds * 1e6);
  std::vector<std::vector<double>> samples(contenders.size());
  for (const int least_rounds : {1, 3}) {
    for (auto& times : samples) times.clear();
    double total = 0;
    for (int round = 0; round < least_rounds || total < seconds * 1e6 * static_cast<double>(samples.size()); ++round) {
      for (std::size_t index = 0; index < contenders.size(); ++index) {
        contenders[index].around([&] {
          const double end = total + turn_us;
          while (total <= end) total += samples[index].emplace_back(microseconds_of(contenders[index].action));
        });
      }
    }
  }
  std::vector<double> medians(samples.size());
  std::ranges::transform(samples, medians.begin(), [&](const auto& times) { return median(times) / repeats; });
  return medians;
}

Problem::Problem(const workloads::Workload& its_workload, const Signature& signature)
    : workload(its_workload), inputs(make_inputs(workload, signature)), expected(compute_reference(workload, inputs)) {}

double Problem::check(workloads::Runner& runner) const {
  workloads::Values outputs = inputs;
  double time = 0;
  runner.take_turn([&] {
    runner.upload(inputs);
    time = microseconds_of([&] { runner.launch(), runner.finish(); });
    runner.download(outputs);
  });
  if (const std::string mismatch = find_mismatch(inputs, outputs, expected); !mismatch.empty()) {
    if (!on_mismatch) throw std::runtime_error(workload.name + " is wrong on " + runner.describe() + ": " + mismatch);
    on_mismatch(mismatch);
  }
  return time;
}

std::vector<double> race(const Problem& problem, const std::vector<workloads::Runner*>& runners, double seconds,
                         int launches) {
  std::vector<Contender> contenders;
  for (workloads::Runner* runner : runners) {
    problem.check(*runner);
    const auto action = [=] {
      for (int launch = 0; launch < launches; ++launch) runner->launch();
      runner->finish();
    };
    contenders.push_back({action, [=](const Action& turn) { runner->take_turn(turn); }});
  }
  std::vector<double> times = race(contenders, seconds, launches);
  for (workloads::Runner* runner : runners) problem.check(*runner);
  return times;
}

workloads::Workload find_workload(const std::string& file) {
  return workloads::load_workload(test::data_path("workloads/" + file));
}

}  // namespace tenon::bench
