// Copies of ordinary host memory that keep their place in a stream and do not block the caller. They pass in parts
// through pinned memory, on several streams, so that the host moves one part while the bus moves another.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "primary.hpp"

namespace tenon::cuda {

/// Call it inside a Scope, and destroy it only when the stream has finished.
class Staging {
 public:
  static constexpr std::uint64_t short_bytes = std::uint64_t{2} << 20;

  Staging(Primary& primary, CUstream stream) : primary_(primary), stream_(stream) {}

  void write(CUdeviceptr to, const void* from, std::uint64_t bytes);
  void read(void* to, CUdeviceptr from, std::uint64_t bytes);
  /// `short_bytes` of pinned memory, which is free whenever the stream is idle.
  void* short_stage();

 private:
  static constexpr std::size_t lanes = 4;

  /// Calls `submit` with each part's stream, pinned memory, offset and size.
  void in_parts(std::uint64_t bytes, const auto& submit);

  Primary& primary_;
  CUstream stream_;
  std::array<StreamHandle, lanes - 1> helpers_;
  std::shared_ptr<void> small_;
  std::shared_ptr<void> large_;
};

}  // namespace tenon::cuda
