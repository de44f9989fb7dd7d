// Ranking devices, and finding the one that a selector names. Only the plugins that matter are loaded.
#pragma once

#include <string>
#include <vector>

#include "base/stop.hpp"
#include "devices/runtime.hpp"

namespace tenon::detail {

/// GPUs, then CPUs, then the rest.
std::vector<DeviceState*> ranked_devices(const Runtime& runtime, const Stop& stop);
/// Null where there is none.
DeviceState* best_device(const Runtime& runtime, DeviceType type);
/// An empty selector means the best device of all. It throws Unavailable, with the reason.
DeviceState& select_device(const Runtime& runtime, const std::string& selector);

}  // namespace tenon::detail
