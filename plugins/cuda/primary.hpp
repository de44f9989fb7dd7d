// A device's primary context, which Tenon shares with the CUDA runtime and every other library in the process.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "lulls.hpp"

namespace tenon::cuda {

class Primary {
 public:
  /// Retains it on first use and never releases it, since the last release would reset it.
  static Primary& of(CUdevice device);

  /// Neither call waits for the device's other work, as cuMemFree would.
  CUdeviceptr allocate(std::uint64_t bytes);
  void free(CUdeviceptr memory) noexcept;
  /// What comes back is lent again until it is released.
  std::shared_ptr<void> borrow_pinned(std::size_t bytes);

  /// Takes an object that only a lull can destroy.
  void retire(std::shared_ptr<void> object);
  /// Destroys those, and the pinned memory that has come back, if there is a lull now.
  bool release_unused() noexcept;
  /// Waits for a lull, and in it does the same and then runs `action`.
  void in_lull(tenon_stop stop, const std::function<void()>& action);

  /// Waits for all the work that the device holds now, other libraries' included. The driver's calls for that spoil
  /// stream captures, but unloading a module waits likewise, so this uses up a spare one. Launches pass that wait, but
  /// after it the driver waits again and holds them up. So it takes a lull, which it gives up only for work so long
  /// that it may be waiting for a launch of ours.
  void outlast_all_work();
  /// Calls `load` unless there is a spare.
  void stock_spare_module(const std::function<ModuleHandle()>& load);

  /// Call it in a lull, on loading code that can print.
  void prepare_output();

  const CUcontext context;
  Lulls lulls{context};
  /// Whether any code that was loaded can print.
  std::atomic<bool> has_output = false;

 private:
  explicit Primary(CUdevice device);

  void destroy_unused();

  /// Null on a device without memory pools.
  CUmemoryPool pool_ = nullptr;
  StreamHandle pool_stream_;

  bool has_stream_room_ = false;
  ModuleHandle printing_module_;

  std::mutex unused_mutex_;
  std::multimap<std::size_t, PinnedHandle> unused_pinned_;
  std::vector<std::shared_ptr<void>> retired_;

  std::mutex spare_mutex_;
  ModuleHandle spare_module_;
};

}  // namespace tenon::cuda
