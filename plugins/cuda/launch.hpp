// A launch as the driver takes it, for streams and graphs alike.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine.hpp"

namespace tenon::cuda {

/// OpenCL C with more groups than CUDA allows comes in several pieces. It allocates nothing.
class Launch {
 public:
  Launch(const Kernel& kernel, const tenon_launch& launch);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  /// Points into this object.
  [[nodiscard]] const CUDA_KERNEL_NODE_PARAMS& piece() const noexcept { return piece_; }
  [[nodiscard]] bool is_split() const noexcept;
  /// Moves on to the next piece, if there is one.
  bool advance() noexcept;

 private:
  void place() noexcept;

  tenon_ptx_grid where_;
  std::array<std::uint64_t, 3> groups_{};
  bool takes_grid_;
  std::size_t block_bytes_;
  std::array<void*, 5> extra_{};
  CUDA_KERNEL_NODE_PARAMS piece_{};
  std::array<std::byte, TENON_MAX_ARGUMENT_BYTES + sizeof(tenon_ptx_grid)> block_;
};

}  // namespace tenon::cuda
