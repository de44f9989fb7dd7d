// Compiling better code while the present code runs, once that has run long enough to pay for it.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <system_error>
#include <tenon/sdk/host.hpp>
#include <tenon/sdk/waiting.hpp>
#include <thread>

namespace tenon::sdk {

/// Thread-safe. Destruction stops the compile and waits for it, so declare it after all that a compile uses.
class BackgroundCompiler {
 public:
  using Compile = std::function<void(tenon_stop)>;

  /// A compile that fails closes it, and is logged after `warning`.
  BackgroundCompiler(Host host, std::string warning) : host_(host), warning_(std::move(warning)) {}

  /// Whether more compiles may come.
  [[nodiscard]] bool is_open() const { return is_open_.load(std::memory_order_relaxed); }
  void close() { is_open_ = false; }

  /// Allows one more compile, once `price` has been spent from now on. A compile may call it as its last step.
  void offer(std::chrono::nanoseconds price) {
    unearned_ns_ = price.count();
    is_offered_ = true;
  }

  /// Counts time that the present code ran. If that earns the compile, it starts the one that `plan` returns, if any.
  template <class Plan>
  void spend(std::chrono::nanoseconds time, const Plan& plan) {
    if (unearned_ns_.fetch_sub(time.count(), std::memory_order_relaxed) > time.count()) return;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !is_offered_ || !is_open() || unearned_ns_ > 0) return;
    if (Compile compile = plan()) start(std::move(compile));
  }

 private:
  void start(Compile compile) try {
    is_offered_ = false;
    thread_ = std::jthread([this, owned = std::move(compile)](std::stop_token token) {
      try {
        owned(stop_of(token));
      } catch (const std::exception& error) {
        if (!token.stop_requested()) give_up(error);
      }
    });
  } catch (const std::system_error& error) {
    give_up(error);
  }

  void give_up(const std::exception& reason) {
    close();
    host_.log(TENON_LOG_WARN, warning_ + ": " + reason.what());
  }

  const Host host_;
  const std::string warning_;
  std::atomic<bool> is_open_ = true;
  std::atomic<bool> is_offered_ = false;
  std::atomic<std::int64_t> unearned_ns_ = 0;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace tenon::sdk
