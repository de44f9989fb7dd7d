// What a launch costs on the opencl backend, beside the same driver's own calls.
#include "bare_opencl.hpp"
#include "suites.hpp"

namespace tenon::bench {

void time_opencl_driver(Session& session) {
  const workloads::Workload tiny = find_workload("tiny.cl");
  for (const DeviceType type : {DeviceType::cpu, DeviceType::gpu}) {
    const std::string selector = "opencl:" + to_string(type);
    if (!session.engine.find_device(selector)) continue;
    workloads::TenonRunner tenon(session.engine.context(selector));
    const auto driver = share_opencl_queue(session.engine.context(selector).default_queue());
    tenon.build(tiny);
    driver->build(tiny);
    const Problem problem(tiny, tenon.signature());
    Table table{selector + ": microseconds per launch", {"tenon", "driver"}};
    for (const auto& [name, launches] : {std::pair{"tiny, with a wait", 1}, {"tiny, in a chain", chain_length}}) {
      if (session.begins(name))
        table.rows.push_back({name, race(problem, {&tenon, driver.get()}, session.seconds, launches)});
    }
    session.report.runtimes.emplace_back(selector, driver->describe());
    session.report.add(table);
  }
}

}  // namespace tenon::bench
