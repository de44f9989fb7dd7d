// The benchmarks' results as JSON, and that as tables.
#pragma once

#include <nlohmann/json.hpp>
#include <ostream>

namespace tenon::bench {

using Json = nlohmann::ordered_json;

/// `workloads` maps each workload to its measurements by runtime, of which "tenon" is one. The result adds, for each
/// workload and as a geometric mean, how many times faster Tenon is than the fastest of the others.
Json summarize(const Json& workloads);

void print_report(std::ostream& out, const Json& report);

}  // namespace tenon::bench
