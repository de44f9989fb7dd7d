// The cpu backend on all cores beside one thread.
#include <sched.h>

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

}  // namespace

void time_cpu_scaling(Session& session) {
  const std::size_t cores = physical_cores();
  Table table{"cpu: microseconds on " + std::to_string(cores) + " physical cores", {"tenon", "1 thread/cores"}};
  for (const std::string file : {"mandelbrot.cl", "nbody.cl", "matmul_tiled.cl"}) {
    if (!session.begins(file)) continue;
    const workloads::Workload workload = find_workload(file);
    workloads::TenonRunner all(session.engine.context("cpu"));
    workloads::TenonRunner one(Engine(test::isolated_options({{"backends.cpu.threads", "1"}})).context("cpu"));
    all.build(workload);
    one.build(workload);
    const auto times = race(Problem(workload, all.signature()), {&all, &one}, session.seconds);
    table.rows.push_back({workload.name, {times[0], times[1] / static_cast<double>(cores)}});
  }
  session.report.add(table);
}

}  // namespace tenon::bench
