// Every reason to give up on a piece of work, as one value.
#pragma once

#include <tenon/sdk/abi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>
#include <tenon/sdk/error.hpp>
#include <thread>

#include "base/errors.hpp"

namespace tenon::detail {

using Clock = std::chrono::steady_clock;
using Timeout = std::optional<std::chrono::nanoseconds>;

/// How long a blocking call goes without looking at its Stop.
inline constexpr std::chrono::milliseconds stop_latency{2};

struct Stop {
  std::stop_token token;
  Clock::time_point deadline = Clock::time_point::max();
  const std::atomic<bool>* flag = nullptr;
  tenon_stop outer{};

  [[nodiscard]] Stop within(Timeout timeout) const {
    Stop sooner = *this;
    if (timeout) {
      const auto now = Clock::now();
      if (*timeout < deadline - now) sooner.deadline = now + std::max(*timeout, {});
    }
    return sooner;
  }

  [[nodiscard]] bool has_deadline() const noexcept { return deadline != Clock::time_point::max(); }
  [[nodiscard]] bool possible() const noexcept {
    return token.stop_possible() || has_deadline() || flag != nullptr || outer.poll != nullptr;
  }

  [[nodiscard]] tenon_code poll() const noexcept {
    if (token.stop_requested() || (flag != nullptr && *flag)) return TENON_CANCELLED;
    if (has_deadline() && Clock::now() >= deadline) return TENON_TIMED_OUT;
    return sdk::poll(outer);
  }

  void check(std::string_view work) const {
    if (const tenon_code code = poll(); code != TENON_OK) {
      raise(static_cast<ErrorKind>(code), "{} {}", work, code == TENON_TIMED_OUT ? "timed out" : "was cancelled");
    }
  }

  /// Points to this object.
  [[nodiscard]] tenon_stop abi() const noexcept {
    if (!possible()) return {};
    return {[](void* self) { return static_cast<const Stop*>(self)->poll(); }, const_cast<Stop*>(this)};
  }

  /// Takes a lock that another thread may hold for long. False if it stopped first.
  [[nodiscard]] bool acquire(std::unique_lock<std::mutex>& lock) const {
    if (!possible()) {
      lock.lock();
      return true;
    }
    while (!lock.try_lock()) {
      if (poll() != TENON_OK) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    return true;
  }
};

}  // namespace tenon::detail
