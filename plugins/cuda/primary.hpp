// A device's primary context, which Tenon shares with the CUDA runtime and every other library in the process.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "driver.hpp"

namespace tenon::cuda {

class Primary {
 public:
  static constexpr std::size_t stage_bytes = std::size_t{4} << 20;

  /// Retains it on first use and never releases it, since the last release would reset it.
  static Primary& of(CUdevice device);

  /// Neither call waits for the device's other work, as cuMemFree would.
  CUdeviceptr allocate(std::uint64_t bytes);
  void free(CUdeviceptr memory) noexcept;

  /// Lends `stage_bytes` of pinned memory. It is kept for reuse, since freeing it waits for the whole device.
  std::shared_ptr<void> borrow_stage();

  const CUcontext context;
  /// Whether any code that was loaded can print.
  std::atomic<bool> has_output = false;

 private:
  explicit Primary(CUdevice device);

  /// Null on a device without memory pools.
  CUmemoryPool pool_ = nullptr;
  StreamHandle pool_stream_;

  std::mutex stages_mutex_;
  std::vector<void*> spare_stages_;
};

}  // namespace tenon::cuda
