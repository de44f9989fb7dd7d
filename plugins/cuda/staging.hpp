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
  static constexpr std::uint64_t most_at_once = std::uint64_t{32} << 20;

  Staging(Primary& primary, CUstream stream) : primary_(primary), stream_(stream) {}

  void write(CUdeviceptr to, const void* from, std::uint64_t bytes);
  void read(void* to, CUdeviceptr from, std::uint64_t bytes);
  /// For an idle stream. The caller's thread moves the bytes, and is done with its memory on return.
  void write_at_once(CUdeviceptr to, const void* from, std::uint64_t bytes);
  void read_at_once(void* to, CUdeviceptr from, std::uint64_t bytes);

 private:
  static constexpr std::size_t lanes = 4;

  /// Pinned memory for a copy of that size. It is free whenever the stream is idle.
  std::byte* stage(std::uint64_t bytes);
  /// After a failure, since the caller will take its memory back and the next copy will use the stage.
  void settle() const noexcept;
  /// Calls `submit` with each part's stream, pinned memory, offset and size.
  void in_parts(std::uint64_t bytes, const auto& submit);

  Primary& primary_;
  CUstream stream_;
  std::array<StreamHandle, lanes - 1> helpers_;
  std::array<EventHandle, lanes - 1> arrivals_;
  std::shared_ptr<void> small_;
  std::shared_ptr<void> large_;
};

}  // namespace tenon::cuda
