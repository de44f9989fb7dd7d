// Timeouts and cancellation for drivers that have neither.
#pragma once

#include <tenon/sdk/abi.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <future>
#include <mutex>
#include <stop_token>
#include <string>
#include <tenon/sdk/error.hpp>
#include <thread>
#include <utility>
#include <vector>

namespace tenon::sdk {

/// Longer than most GPU commands, since waking from a sleep would add to their time.
inline constexpr std::uint64_t gpu_spin_ns = 2'000'000;

/// Valid as long as the token.
inline tenon_stop stop_of(std::stop_token& token) noexcept {
  const auto poll = [](void* user) -> tenon_code {
    return static_cast<std::stop_token*>(user)->stop_requested() ? TENON_CANCELLED : TENON_OK;
  };
  return {poll, &token};
}

/// Whether `done()` came true in time. It spins at first, then sleeps for a small share of the time waited so far.
template <class Done>
bool poll_until(std::uint64_t timeout_ns, std::uint64_t spin_ns, const Done& done) {
  constexpr std::uint64_t longest_sleep_ns = 1'000'000;
  const auto start = std::chrono::steady_clock::now();
  while (!done()) {
    const auto waited =
        static_cast<std::uint64_t>((std::chrono::steady_clock::now() - start) / std::chrono::nanoseconds(1));
    if (waited >= timeout_ns) return false;
    if (waited < spin_ns) continue;
    std::this_thread::sleep_for(
        std::chrono::nanoseconds(std::min({(waited / 64) + 1, timeout_ns - waited, longest_sleep_ns})));
  }
  return true;
}

/// Runs calls that cannot be interrupted, so that their callers can be. Destruction waits for abandoned calls.
class Errands {
 public:
  /// Returns what `work` returns, or throws once `stop` says so. Then `work` runs on, so it must own its inputs.
  template <class Work>
  auto run(tenon_stop stop, const std::string& what, Work work) {
    if (stop.poll == nullptr) return work();
    throw_if_stopped(stop, what);
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    auto thread = std::async(std::launch::async, [owned = std::move(task)]() mutable { std::exchange(owned, {})(); });
    try {
      while (thread.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready) throw_if_stopped(stop, what);
    } catch (const Error&) {
      keep(std::move(thread));
      throw;
    }
    return result.get();
  }

 private:
  void keep(std::future<void> thread) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(threads_, [](const std::future<void>& earlier) {
      return earlier.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    threads_.push_back(std::move(thread));
  }

  std::mutex mutex_;
  std::vector<std::future<void>> threads_;
};

}  // namespace tenon::sdk
