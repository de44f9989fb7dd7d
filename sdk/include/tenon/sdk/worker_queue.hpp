// The ordering, fences and failure rules of a queue, for a device whose driver offers only blocking calls.
#pragma once

#include <tenon/sdk/abi.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <tenon/sdk/arguments.hpp>
#include <tenon/sdk/contracts.hpp>
#include <thread>
#include <utility>
#include <vector>

namespace tenon::sdk {

/// It serves `timing_table<WorkerFence>`.
class WorkerFence final : public Fence {
 public:
  bool wait(std::uint64_t timeout_ns) override {
    constexpr std::uint64_t a_century_ns = 3'155'760'000'000'000'000;
    const std::chrono::nanoseconds timeout(std::min(timeout_ns, a_century_ns));
    if (reached_.wait_for(timeout) != std::future_status::ready) return false;
    reached_.get();
    return true;
  }

  [[nodiscard]] std::uint64_t nanoseconds_since(const WorkerFence& earlier) const {
    return std::chrono::nanoseconds(reached_.get() - earlier.reached_.get()).count();
  }

 private:
  friend class WorkerQueue;
  using Time = std::chrono::steady_clock::time_point;

  std::shared_future<Time> reached_;
};

/// Runs commands in order on a thread of its own. Derive from it, and pass the work of `write`, `read`, `copy` and
/// `launch` to `submit`. Work that throws fails the queue.
class WorkerQueue : public Queue {
 public:
  ~WorkerQueue() override {
    push({});
    thread_.join();
  }

  std::unique_ptr<Fence> mark() final {
    const auto promise = std::make_shared<std::promise<WorkerFence::Time>>();
    auto fence = std::make_unique<WorkerFence>();
    fence->reached_ = promise->get_future();
    push([this, promise] {
      failure_ ? promise->set_exception(failure_) : promise->set_value(std::chrono::steady_clock::now());
    });
    return fence;
  }

  void await(Fence& fence) final {
    submit([reached = static_cast<WorkerFence&>(fence).reached_] { reached.get(); });
  }

  void finish() final { mark()->wait(TENON_FOREVER); }

  void resume() override {
    push([this] { failure_ = nullptr; });
  }

 protected:
  /// `work` runs later, so it captures by value.
  void submit(std::function<void()> work) {
    push([this, owned = std::move(work)] {
      try {
        if (!failure_) owned();
      } catch (...) {
        failure_ = std::current_exception();
      }
    });
  }

  /// `work` gets a copy of the launch and of its arguments. A launch that is stopped before its turn never runs.
  void submit(const tenon_launch& launch, const Signature& signature, std::function<void(const tenon_launch&)> work) {
    tenon_launch copy = read_struct(launch);
    const auto data = std::make_shared<LaunchData>();
    data->adopt(copy, signature);
    submit([copy, data, owned = std::move(work)] {
      throw_if_stopped(copy.stop, "the launch");
      owned(copy);
    });
  }

 private:
  /// An empty step ends the thread.
  void push(std::function<void()> step) {
    const std::scoped_lock lock(mutex_);
    steps_.push_back(std::move(step));
    arrived_.notify_one();
  }

  std::function<void()> pop() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return !steps_.empty(); });
    std::function<void()> step = std::move(steps_.front());
    steps_.pop_front();
    return step;
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> steps_;
  std::exception_ptr failure_;  ///< The thread's alone.
  std::thread thread_{[this] {
    while (const std::function<void()> step = pop()) step();
  }};
};

}  // namespace tenon::sdk
