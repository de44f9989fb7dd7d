// The cpu backend on all cores, and on half of them, beside one thread.
#include <sched.h>

#include <deque>
#include <future>
#include <set>

#include "suites.hpp"
#include "support/support.hpp"

namespace tenon::bench {
namespace {

std::size_t physical_cores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed))
      cores.insert(test::read_file("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/thread_siblings"));
  }
  return cores.size();
}

/// One thread's mean pace while every core runs such a thread: what the machine allows, whatever cores it claims to
/// have.
double time_side_by_side(const Problem& problem, std::deque<workloads::TenonRunner>& runners, double seconds) {
  std::vector<std::future<double>> running;
  running.reserve(runners.size());
  for (workloads::TenonRunner& runner : runners) {
    running.push_back(std::async(std::launch::async, [&] { return race(problem, {&runner}, seconds).front(); }));
  }
  double launches_per_us = 0;
  for (std::future<double>& time : running) launches_per_us += 1 / time.get();
  return static_cast<double>(running.size()) / launches_per_us;
}

Context with_threads(std::size_t count) {
  return Engine(test::isolated_options({{"backends.cpu.threads", std::to_string(count)}})).context("cpu");
}

void time_on_cores(Session& session, std::size_t cores, const Context& context) {
  Table table{"cpu: microseconds on " + std::to_string(cores) + " cores", {"tenon", "1 thread/cores", "copies/cores"}};
  for (const std::string file : {"mandelbrot.cl", "nbody.cl", "matmul_tiled.cl"}) {
    if (!session.begins(file)) continue;
    const workloads::Workload workload = find_workload(file);
    workloads::TenonRunner all(context);
    all.build(workload);
    const Problem problem(workload, all.signature());
    std::deque<workloads::TenonRunner> singles;
    while (singles.size() < cores) singles.emplace_back(with_threads(1)).build(workload);
    std::vector<double> times = race(problem, {&all, &singles.front()}, session.seconds);
    times.push_back(time_side_by_side(problem, singles, session.seconds));
    for (double& time : std::span(times).subspan(1)) time /= static_cast<double>(cores);
    table.rows.push_back({workload.name, times});
  }
  session.report.add(table);
}

}  // namespace

void time_cpu_scaling(Session& session) {
  const std::size_t cores = physical_cores();
  time_on_cores(session, cores, session.engine.context("cpu"));
  // A virtual machine may pass off two threads of a core as two cores.
  if (cores >= 4) time_on_cores(session, cores / 2, with_threads(cores / 2));
}

}  // namespace tenon::bench
