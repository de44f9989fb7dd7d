// To load code or free memory, the driver waits until the device is idle, and holds up every launch meanwhile. A kernel
// that waits for a later launch would then never end. So Tenon makes such calls only in a lull: a moment at which none
// of its queues has work, and none can get any.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <set>

#include "driver.hpp"

namespace tenon::cuda {

/// The commands that Tenon has put in a stream, and how many of them are known to have finished.
struct Progress {
  [[nodiscard]] bool is_done() const noexcept { return finished >= submitted; }
  void reach(std::uint64_t count) noexcept {
    for (std::uint64_t known = finished; known < count && !finished.compare_exchange_weak(known, count);) {
    }
  }

  const CUstream stream;
  std::atomic<std::uint64_t> submitted = 0;
  std::atomic<std::uint64_t> finished = 0;
};

/// One for each device. Call `await` and `try_now` inside a Scope.
class Lulls {
 public:
  /// Lives while a thread submits kernels and counts them. It waits for a lull to end.
  class Launching {
   public:
    explicit Launching(Lulls& lulls) noexcept : lulls_(lulls) {
      while (++lulls.launching_, lulls.is_paused_) {
        --lulls.launching_;
        lulls.is_paused_.wait(true);
      }
    }
    Launching(const Launching&) = delete;
    Launching& operator=(const Launching&) = delete;
    ~Launching() { --lulls_.launching_; }

   private:
    Lulls& lulls_;
  };

  explicit Lulls(CUcontext context) : context_(context) {}

  void watch(const Progress& queue);
  void forget(const Progress& queue) noexcept;

  /// Runs `action` in a lull. To bring one about it holds launches back, but never for long, and not at all while a
  /// kernel does not end.
  void await(tenon_stop stop, const std::function<void()>& action);
  /// Runs `action` if there is a lull now.
  bool try_now(const std::function<void()>& action);
  /// Waits for what the queues hold now.
  void await_submitted_work(tenon_stop stop);

 private:
  bool is_idle();
  bool pause(std::uint64_t patience_ns, tenon_stop stop, const std::function<void()>& action);

  CUcontext context_;
  std::mutex queues_mutex_;
  std::set<const Progress*> queues_;

  std::mutex pause_mutex_;
  std::atomic<bool> is_paused_ = false;
  std::atomic<int> launching_ = 0;
};

}  // namespace tenon::cuda
