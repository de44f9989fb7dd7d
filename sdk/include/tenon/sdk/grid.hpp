// Choosing a local size where the launch gives none.
#pragma once

#include <tenon/sdk/abi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <tenon/sdk/artifact.hpp>

namespace tenon::sdk {

/// By axis. See tenon_ptx_grid.
inline constexpr std::array<std::uint64_t, 3> max_cuda_groups{0x7fffffff, 65535, 65535};

/// Sets the largest local size of at most `items` work-items, filling `first_axis` first. It stays within `limits`, and
/// divides the global size unless the kernel is ungrouped.
inline void choose_local(tenon_grid& grid, std::uint32_t items, const std::array<std::uint32_t, 3>& limits,
                         bool ungrouped, std::size_t first_axis = 0) noexcept {
  for (const std::size_t axis :
       {first_axis, std::size_t{first_axis == 1 ? 0U : 1U}, std::size_t{first_axis == 2 ? 0U : 2U}}) {
    auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>({grid.global[axis], items, limits[axis]}));
    while (!ungrouped && grid.global[axis] % size != 0) --size;
    grid.local[axis] = size;
    if (size > 1) items /= size;
  }
}

[[nodiscard]] inline std::uint64_t group_count(const tenon_grid& grid, std::size_t axis) noexcept {
  return divide_up(grid.global[axis], grid.local[axis]);
}

}  // namespace tenon::sdk
