// A workload through the OpenCL API, with no Tenon in between.
#pragma once

#include <memory>

#include "workloads/runner.hpp"

namespace tenon::bench {

/// On the first device of that type that the ICD loader lists.
std::unique_ptr<workloads::Runner> open_bare_opencl(DeviceType type);

}  // namespace tenon::bench
