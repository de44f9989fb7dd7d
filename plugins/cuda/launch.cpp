#include "launch.hpp"

#include <algorithm>
#include <tenon/sdk/grid.hpp>

#include "chaining.hpp"

namespace tenon::cuda {

using sdk::max_cuda_groups;

Launch::Launch(const Kernel& kernel, const sdk::LaunchView& launch, const Code& code) : where_{.grid = launch.grid} {
  const tenon_grid& grid = where_.grid;
  for (std::size_t axis = 0; axis < 3; ++axis)
    groups_[axis] = grid.local[axis] == 1 ? grid.global[axis] : sdk::group_count(grid, axis);
  if (code.blocks[0] != 0) groups_ = code.blocks;

  void** next = arguments_.data();
  for (const sdk::Parameter& parameter : kernel.signature.parameters)
    *next++ = static_cast<char*>(const_cast<void*>(launch.arguments)) + parameter.offset;
  if (kernel.program.from_opencl_c) {
    *next = &where_;
  } else if ((grid.offset[0] | grid.offset[1] | grid.offset[2]) != 0) {
    throw sdk::Error(TENON_UNSUPPORTED,
                     kernel.signature.name + ": a CUDA kernel cannot see a global offset; pass it as an argument");
  } else if (is_split()) {
    throw sdk::Error(TENON_INVALID_ARGUMENT,
                     kernel.signature.name + ": the grid has " + std::to_string(groups_[0]) + " x " +
                         std::to_string(groups_[1]) + " x " + std::to_string(groups_[2]) +
                         " blocks, and CUDA allows 2147483647 x 65535 x 65535; use larger blocks");
  }
  piece_ = {.func = groups_[0] * groups_[1] * groups_[2] <= most_releasing_blocks ? code.releasing : code.function,
            .blockDimX = grid.local[0],
            .blockDimY = grid.local[1],
            .blockDimZ = grid.local[2],
            .sharedMemBytes = static_cast<unsigned>(launch.local_bytes),
            .kernelParams = arguments_.data()};
  place();
}

bool Launch::is_split() const noexcept { return !std::ranges::equal(groups_, max_cuda_groups, std::less_equal()); }

bool Launch::advance() noexcept {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (groups_[axis] - where_.first_group[axis] > max_cuda_groups[axis]) {
      where_.first_group[axis] += max_cuda_groups[axis];
      place();
      return true;
    }
    where_.first_group[axis] = 0;
  }
  return false;
}

void Launch::place() noexcept {
  const auto extent = [&](std::size_t axis) {
    return static_cast<unsigned>(std::min(groups_[axis] - where_.first_group[axis], max_cuda_groups[axis]));
  };
  piece_.gridDimX = extent(0);
  piece_.gridDimY = extent(1);
  piece_.gridDimZ = extent(2);
}

}  // namespace tenon::cuda
