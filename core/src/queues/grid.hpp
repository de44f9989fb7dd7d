// Checking a launch's sizes against the limits of its kernel and its device.
#pragma once

#include <tenon/sdk/abi.h>

#include <tenon/queue.hpp>

#include "compile/program.hpp"

namespace tenon::detail {

/// Anything larger was a negative number.
inline constexpr std::uint64_t largest_size = INT64_MAX;

void set_grid(tenon_grid& grid, const Binding& kernel, const DeviceInfo& device, const LaunchOptions& options);

[[nodiscard]] inline bool is_empty(const tenon_grid& grid) noexcept {
  return grid.global[0] == 0 || grid.global[1] == 0 || grid.global[2] == 0;
}

}  // namespace tenon::detail
