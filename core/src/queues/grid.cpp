#include "queues/grid.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace tenon::detail {
namespace {

std::string text_of(const auto& sizes, std::uint32_t dimensions) {
  std::string text;
  for (std::uint32_t axis = 0; axis < dimensions; ++axis)
    text += std::format("{}{}", axis == 0 ? "" : "x", static_cast<std::int64_t>(sizes[axis]));
  return text;
}

void set_local_size(tenon_grid& grid, const Binding& kernel, const DeviceInfo& device, const Range& given) {
  const std::string& name = kernel.signature.name;
  const auto& required = kernel.signature.required_local;
  std::array<std::uint64_t, 3> local{};
  std::uint64_t items = 1;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    local[axis] = given.dimensions == 0 ? required[axis] : axis < given.dimensions ? given.sizes[axis] : 1;
    items *= std::min<std::uint64_t>(local[axis], 1 << 20);
  }
  const auto local_text = [&] { return text_of(local, given.dimensions == 0 ? 3 : given.dimensions); };
  if (items == 0) refuse("{}: the local size {} has a zero", name, local_text());
  if (required[0] != 0 && !std::ranges::equal(local, required)) {
    refuse("{}: the local size is {}, but the kernel requires {}", name, local_text(), text_of(required, 3));
  }
  if (kernel.info.max_group_size != 0 && items > kernel.info.max_group_size) {
    refuse("{}: the local size {} is more than the {} work-items that this kernel's groups can have on {}", name,
           local_text(), kernel.info.max_group_size, device.id);
  }
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    if (local[axis] > (device.max_local[axis] != 0 ? device.max_local[axis] : UINT32_MAX)) {
      refuse("{}: the local size {} is past the limit of {} on {}", name, local_text(), text_of(device.max_local, 3),
             device.id);
    }
    const bool is_power_of_two = (local[axis] & (local[axis] - 1)) == 0;
    if ((is_power_of_two ? grid.global[axis] & (local[axis] - 1) : grid.global[axis] % local[axis]) != 0) {
      refuse("{}: the local size {} does not divide the global size {}, which counts work-items; round it up", name,
             local_text(), text_of(grid.global, grid.dimensions));
    }
    grid.local[axis] = static_cast<std::uint32_t>(local[axis]);
  }
}

}  // namespace

void set_grid(tenon_grid& grid, const Binding& kernel, const DeviceInfo& device, const LaunchOptions& options) {
  const std::string& name = kernel.signature.name;
  grid = {.global = {1, 1, 1}, .dimensions = options.global.dimensions};
  if (grid.dimensions == 0 || grid.dimensions > 3)
    refuse("{}: the launch needs a global size, of 1 to 3 dimensions", name);
  if (options.offset.dimensions > grid.dimensions || options.local.dimensions > 3) {
    refuse("{}: the offset or the local size has more dimensions than the global size", name);
  }
  std::uint64_t items = 1;
  for (std::uint32_t axis = 0; axis < grid.dimensions; ++axis) {
    grid.global[axis] = options.global.sizes[axis];
    grid.offset[axis] = axis < options.offset.dimensions ? options.offset.sizes[axis] : 0;
    if (__builtin_mul_overflow(items, grid.global[axis], &items) || (items | grid.global[axis]) > largest_size) {
      refuse("{}: the global size {} is negative, or more than 2^63 work-items", name,
             text_of(options.global.sizes, grid.dimensions));
    }
    if (grid.offset[axis] > largest_size - grid.global[axis]) {
      refuse("{}: the offset {} is negative, or ends past 2^63", name,
             text_of(options.offset.sizes, options.offset.dimensions));
    }
  }
  if (options.local.dimensions != 0 || kernel.signature.required_local[0] != 0)
    set_local_size(grid, kernel, device, options.local);
}

}  // namespace tenon::detail
