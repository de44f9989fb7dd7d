// What a test shares with the stand-in for the CUDA driver, or with the layer above the OpenCL drivers.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

namespace tenon::test {

/// Each of those libraries exports one as "tenon_driver_faults".
class DriverFaults {
 public:
  /// The function gives `status` once, after that many further calls.
  void plan(const std::string& function, int status, int after = 0) {
    const std::scoped_lock lock(mutex_);
    function_ = function;
    status_ = status;
    countdown_ = after;
  }

  [[nodiscard]] bool is_pending() {
    const std::scoped_lock lock(mutex_);
    return countdown_ >= 0;
  }

  /// Counts a call. Zero lets it go ahead.
  int status_of(const std::string& function) {
    const std::scoped_lock lock(mutex_);
    ++calls_[function];
    if (countdown_ < 0 || function != function_) return 0;
    return --countdown_ < 0 ? status_ : 0;
  }

  /// By function, since the last time.
  std::map<std::string, int> take_calls() {
    const std::scoped_lock lock(mutex_);
    return std::move(calls_);
  }

  /// Made or retained, and not yet destroyed or released.
  std::atomic<int> handles = 0;
  /// These two are for the stand-in alone. While it is busy, no stream or event finishes.
  std::atomic<int> cuda_version = 13000;
  std::atomic<bool> is_busy = false;

 private:
  std::mutex mutex_;
  std::map<std::string, int> calls_;
  std::string function_;
  int status_ = 0;
  int countdown_ = -1;
};

}  // namespace tenon::test

#define TENON_DRIVER_EXPORT extern "C" __attribute__((visibility("default")))
