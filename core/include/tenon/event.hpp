// The completion of a command.
#pragma once

#include <chrono>
#include <span>
#include <stop_token>
#include <tenon/handle.hpp>
#include <tenon/types.hpp>

namespace tenon {

/// Waiting throws the error of a command that failed. A stop token ends only the wait, with Cancelled.
class TENON_API Event : public Handle<detail::Ticket> {
 public:
  void wait(const std::stop_token& stop = {}) const;
  /// Whether the command finished in time.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout, const std::stop_token& stop = {}) const;
  [[nodiscard]] bool is_complete() const { return wait_for({}); }

  /// Waits, and gives the command's time on the device. Its queue must have profiling on.
  [[nodiscard]] std::chrono::nanoseconds duration() const;

  /// A `CUevent` or `cl_event` that is reached once the command has finished. It is valid as long as this event.
  [[nodiscard]] NativeHandle native() const;
};

/// Waits for all, also after one has failed, then throws the first failure.
TENON_API void wait_all(std::span<const Event> events, const std::stop_token& stop = {});

}  // namespace tenon
