#pragma once

#include <functional>
#include <tenon/tenon.hpp>

namespace tenon::test {

/// Keeps a queue busy until `release`. Compile first: a GPU driver may wait for the device when it loads code.
class Stall {
 public:
  explicit Stall(const Queue& queue);
  Stall(const Stall&) = delete;
  Stall& operator=(const Stall&) = delete;
  ~Stall();

  [[nodiscard]] const Event& event() const { return event_; }
  void release();

 private:
  void await_user_event(const Queue& queue);
  void launch_spinner(const Queue& queue);

  std::function<void()> release_;
  Kernel kernel_;
  HostSpan<int> flag_;
  Event event_;
};

}  // namespace tenon::test
