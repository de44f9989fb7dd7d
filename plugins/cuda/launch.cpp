#include "launch.hpp"

#include <algorithm>
#include <cstring>
#include <tenon/sdk/grid.hpp>

namespace tenon::cuda {
namespace {

constexpr std::array<std::uint64_t, 3> max_groups{0x7fffffff, 65535, 65535};

/// Up to 8 rows of whole warps, so that neighbours in y share a cache too.
void choose_local(const Kernel& kernel, tenon_grid& grid) {
  const std::uint32_t items = std::min(256U, kernel.info.max_group_size);
  const auto rows = static_cast<std::uint32_t>(std::min<std::uint64_t>(grid.global[1], 8));
  sdk::choose_local(grid, items, {std::max(32U, items / rows / 32 * 32), items, 64}, kernel.signature.ungrouped());
}

}  // namespace

Launch::Launch(const Kernel& kernel, const tenon_launch& launch)
    : where_{.grid = launch.grid}, takes_grid_(kernel.takes_grid), block_bytes_(kernel.signature.argument_bytes) {
  tenon_grid& grid = where_.grid;
  if (grid.local[0] == 0) choose_local(kernel, grid);
  for (std::size_t axis = 0; axis < 3; ++axis) groups_[axis] = sdk::group_count(grid, axis);

  void* block = const_cast<void*>(launch.arguments);
  if (takes_grid_) {
    block = std::memcpy(block_.data(), launch.arguments, block_bytes_);
    block_bytes_ = sdk::round_up(block_bytes_, alignof(tenon_ptx_grid)) + sizeof where_;
  } else if ((grid.offset[0] | grid.offset[1] | grid.offset[2]) != 0) {
    throw sdk::Error(TENON_UNSUPPORTED,
                     kernel.signature.name + ": a CUDA kernel cannot see a global offset; pass it as an argument");
  } else if (is_split()) {
    throw sdk::Error(TENON_INVALID_ARGUMENT,
                     kernel.signature.name + ": the grid has " + std::to_string(groups_[0]) + " x " +
                         std::to_string(groups_[1]) + " x " + std::to_string(groups_[2]) +
                         " blocks, and CUDA allows 2147483647 x 65535 x 65535; use larger blocks");
  }
  extra_ = {CU_LAUNCH_PARAM_BUFFER_POINTER, block, CU_LAUNCH_PARAM_BUFFER_SIZE, &block_bytes_, CU_LAUNCH_PARAM_END};
  piece_ = {.func = kernel.function,
            .blockDimX = grid.local[0],
            .blockDimY = grid.local[1],
            .blockDimZ = grid.local[2],
            .sharedMemBytes = static_cast<unsigned>(launch.local_bytes),
            .extra = block_bytes_ == 0 ? nullptr : extra_.data()};
  place();
}

bool Launch::is_split() const noexcept { return !std::ranges::equal(groups_, max_groups, std::less_equal()); }

bool Launch::advance() noexcept {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (groups_[axis] - where_.first_group[axis] > max_groups[axis]) {
      where_.first_group[axis] += max_groups[axis];
      place();
      return true;
    }
    where_.first_group[axis] = 0;
  }
  return false;
}

void Launch::place() noexcept {
  const auto extent = [&](std::size_t axis) {
    return static_cast<unsigned>(std::min(groups_[axis] - where_.first_group[axis], max_groups[axis]));
  };
  piece_.gridDimX = extent(0);
  piece_.gridDimY = extent(1);
  piece_.gridDimZ = extent(2);
  if (takes_grid_) std::memcpy(&block_[block_bytes_ - sizeof where_], &where_, sizeof where_);
}

}  // namespace tenon::cuda
