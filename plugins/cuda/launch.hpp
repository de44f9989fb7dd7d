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
  Launch(const Kernel& kernel, const sdk::LaunchView& launch, const Code& code);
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
  CUDA_KERNEL_NODE_PARAMS piece_;
  /// The driver lays arguments out itself, since where an over-aligned one goes depends on the GPU.
  std::array<void*, TENON_MAX_ARGUMENT_BYTES + 1> arguments_;
};

}  // namespace tenon::cuda
