// A workload through the OpenCL API, with no Tenon in between.
#pragma once

#include <memory>

#include "workloads/runner.hpp"

namespace tenon::bench {

/// On the first device of that type that the ICD loader lists.
std::unique_ptr<workloads::Runner> open_bare_opencl(DeviceType type);
/// On the queue of the opencl backend, since two queues of one driver can differ by more than a launch costs.
std::unique_ptr<workloads::Runner> share_opencl_queue(const Queue& queue);

}  // namespace tenon::bench
