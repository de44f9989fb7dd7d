// The object behind a Context handle.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <tenon/context.hpp>
#include <vector>

#include "devices/device.hpp"
#include "memory/pool.hpp"
#include "memory/resource.hpp"
#include "queues/queue.hpp"

namespace tenon::detail {

class ContextState : public std::enable_shared_from_this<ContextState> {
 public:
  static Context create(const Device& device, std::optional<NativeHandle> imported);
  ContextState(const Device& owner, std::optional<NativeHandle> imported);
  ContextState(const ContextState&) = delete;
  ContextState& operator=(const ContextState&) = delete;
  ~ContextState() {
    close();
    *is_gone = true;
  }

  [[nodiscard]] Context handle();
  /// Both throw once it is closed. The results stay valid if it closes later.
  [[nodiscard]] std::shared_ptr<tenon_context> native() const;
  [[nodiscard]] std::shared_ptr<Pool> pool() const;

  /// `claim` decides how long the lane stays open.
  std::shared_ptr<Lane> open_lane(Resource& claim, const QueueOptions& options, const LaneOrigin& origin);
  [[nodiscard]] std::vector<std::shared_ptr<Lane>> open_lanes() const;
  QueueState& default_queue();
  /// Null until somebody has asked for the default queue.
  [[nodiscard]] QueueState* existing_default_queue() const { return default_queue_view_; }

  void await(const Event& event);
  /// Makes a new lane wait for what `await` was given.
  void join_barrier(Lane& lane);
  /// Until the result is released, `close` lets the unified buffer save its data.
  [[nodiscard]] std::shared_ptr<void> enrol(std::weak_ptr<UnifiedState> unified);
  void trim() const;
  void close();

  const Device device_handle;
  DeviceState& device;
  const std::uint64_t id;
  const std::shared_ptr<Trace> trace;
  const std::shared_ptr<Keeper> keeper = std::make_shared<Keeper>();
  /// Unlike a weak pointer that has expired, it orders all earlier uses before the thread that sees it set.
  const std::shared_ptr<std::atomic<bool>> is_gone = std::make_shared<std::atomic<bool>>();
  /// In buffers whose handles are gone and whose commands have not finished.
  const std::shared_ptr<std::atomic<std::int64_t>> dropped_bytes = std::make_shared<std::atomic<std::int64_t>>();

 private:
  friend class QueueLease;

  Resource native_;
  Resource pool_;
  std::atomic<std::uint64_t> lanes_opened_ = 0;
  std::mutex closing_;
  std::mutex making_default_queue_;
  std::unique_ptr<QueueState> default_queue_;
  std::atomic<QueueState*> default_queue_view_ = nullptr;
  std::mutex mutex_;
  std::vector<std::unique_ptr<QueueState>> idle_queues_;
  std::vector<std::shared_ptr<Ticket>> barrier_;
  std::list<std::weak_ptr<UnifiedState>> unified_;
  bool takes_unified_ = true;  ///< Until `close` starts to hand their data back.
};

/// Runs `work` on a new thread that has the caller's current context.
template <class Work>
auto async_in_current_context(Work work) {
  return std::async(std::launch::async, [current = platform::current_context(), owned = std::move(work)] {
    platform::current_context() = current;
    return owned();
  });
}

}  // namespace tenon::detail
