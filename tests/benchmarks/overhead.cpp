#include "overhead.hpp"

#include "bare_opencl.hpp"

namespace tenon::bench {

Overhead compare_launches(std::string name, const Launcher& tenon, const Launcher& driver, int per_finish,
                          double seconds) {
  const int batches = std::max(1, 100 / per_finish);
  const auto take_turn = [&](const Launcher& launcher, std::vector<double>& samples) {
    const auto batch = [&] {
      for (int index = 0; index < per_finish; ++index) launcher.launch();
      launcher.finish();
    };
    launcher.around([&] {
      for (int index = 0; index < batches; ++index) samples.push_back(microseconds(batch) / per_finish);
    });
  };
  std::vector<double> ours;
  std::vector<double> theirs;
  for (double total = 0; total <= 2e6 * seconds;) {
    total += microseconds([&] {
      take_turn(tenon, ours);
      take_turn(driver, theirs);
    });
  }
  return {std::move(name), median(ours), median(theirs)};
}

std::vector<Overhead> opencl_overhead(const Engine& engine, DeviceType type, const Problem& problem, double seconds) {
  const auto prepare = [&](workloads::Runner& runner) {
    measure(runner, problem, 0);
    return Launcher{[&runner] { runner.launch(); }, [&runner] { runner.finish(); }};
  };
  const std::string selector = "opencl:" + to_string(type);
  workloads::TenonRunner through_tenon(engine.context(selector));
  const auto bare = open_bare_opencl(type);
  const Launcher tenon = prepare(through_tenon);
  const Launcher driver = prepare(*bare);
  return {compare_launches(selector + ", launch and wait", tenon, driver, 1, seconds),
          compare_launches(selector + ", chain", tenon, driver, chain_length, seconds)};
}

}  // namespace tenon::bench
