#include "lulls.hpp"

#include <algorithm>
#include <chrono>
#include <tenon/sdk/waiting.hpp>
#include <vector>

namespace tenon::cuda {
namespace {

/// A stream that another library is capturing counts as idle, since any other call on it would spoil the capture.
bool has_work(const Progress* queue) {
  CUstreamCaptureStatus capture{};
  return !queue->is_done() && cu().capture_status.unchecked(queue->stream, &capture) == CUDA_SUCCESS &&
         capture == CU_STREAM_CAPTURE_STATUS_NONE && cu().query_stream.unchecked(queue->stream) == CUDA_ERROR_NOT_READY;
}

bool sleep_until(std::uint64_t timeout_ns, tenon_stop stop, const auto& done, std::uint64_t spin_ns = 0) {
  return sdk::poll_until(timeout_ns, spin_ns, [&] {
    sdk::throw_if_stopped(stop, "waiting for the device's kernels to end before loading code");
    return done();
  });
}

}  // namespace

void Lulls::watch(const Progress& queue) {
  const std::scoped_lock lock(queues_mutex_);
  queues_.insert(&queue);
}

void Lulls::forget(const Progress& queue) noexcept {
  const std::scoped_lock lock(queues_mutex_);
  queues_.erase(&queue);
}

bool Lulls::is_idle() {
  const std::scoped_lock lock(queues_mutex_);
  return launching_ == 0 && std::ranges::none_of(queues_, has_work);
}

void Lulls::await_submitted_work(tenon_stop stop) {
  const Scope scope(context_);
  std::vector<EventHandle> events;
  std::unique_lock lock(queues_mutex_);
  for (const Progress* queue : queues_) {
    if (has_work(queue)) events.push_back(record_event(context_, queue->stream));
  }
  lock.unlock();
  // It spins at first, since the next kernel may come within microseconds.
  for (const EventHandle& event : events) {
    const auto is_reached = [&] { return cu().query_event.unchecked(event.get()) != CUDA_ERROR_NOT_READY; };
    sleep_until(TENON_FOREVER, stop, is_reached, sdk::gpu_spin_ns);
  }
}

bool Lulls::pause(std::uint64_t patience_ns, tenon_stop stop, const std::function<void()>& action) {
  std::unique_lock lock(pause_mutex_, std::defer_lock);
  if (!sleep_until(patience_ns == 0 ? 0 : TENON_FOREVER, stop, [&] { return lock.try_lock(); })) return false;
  const auto resume = [](std::atomic<bool>* is_paused) {
    *is_paused = false;
    is_paused->notify_all();
  };
  const std::unique_ptr<std::atomic<bool>, decltype(resume)> resumer(&is_paused_);
  is_paused_ = true;
  if (!sleep_until(patience_ns, stop, [&] { return is_idle(); })) return false;
  action();
  return true;
}

bool Lulls::try_now(const std::function<void()>& action) { return is_idle() && pause(0, {}, action); }

void Lulls::await(tenon_stop stop, const std::function<void()>& action) {
  constexpr std::uint64_t millisecond = 1'000'000;
  for (int failures = 0;; failures = std::min(failures + 1, 10)) {
    // The work that comes meanwhile is likely to take about as long as that which was there.
    const auto start = std::chrono::steady_clock::now();
    await_submitted_work(stop);
    const std::uint64_t backlog_ns = (std::chrono::steady_clock::now() - start) / std::chrono::nanoseconds(1);
    const std::uint64_t patience_ns = std::min(2 * (backlog_ns + millisecond), 1000 * millisecond << failures);
    if (pause(patience_ns, stop, action)) return;
    // A kernel may be waiting for a launch that was held back, so the next try comes ever later.
    sleep_until(millisecond << failures, stop, [] { return false; });
  }
}

}  // namespace tenon::cuda
