// A device's primary context, which Tenon shares with the CUDA runtime and every other library in the process.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "driver.hpp"

namespace tenon::cuda {

class Primary {
 public:
  /// Retains it on first use and never releases it, since the last release would reset it.
  static Primary& of(CUdevice device);

  /// Neither call waits for the device's other work, as cuMemFree would.
  CUdeviceptr allocate(std::uint64_t bytes);
  void free(CUdeviceptr memory) noexcept;

  /// Pinned memory is kept for reuse, since freeing it waits for the whole device. Ask for few different sizes.
  std::shared_ptr<void> borrow_pinned(std::size_t bytes);

  /// A stream for a queue. It never waits for the default stream.
  std::shared_ptr<CUstream_st> create_stream(int priority);
  /// Waits for what those streams hold now.
  void await_submitted_work(tenon_stop stop);

  const CUcontext context;
  /// Whether any code that was loaded can print.
  std::atomic<bool> has_output = false;

 private:
  explicit Primary(CUdevice device);

  /// Null on a device without memory pools.
  CUmemoryPool pool_ = nullptr;
  StreamHandle pool_stream_;

  std::mutex mutex_;
  std::multimap<std::size_t, void*> spare_pinned_;
  std::set<CUstream> streams_;
};

/// An event that the stream reaches after its work so far.
EventHandle record_event(CUcontext context, CUstream stream, unsigned flags = CU_EVENT_DISABLE_TIMING);

}  // namespace tenon::cuda
