// The object behind a Queue handle: one lane, several for an out-of-order queue, or none for one that records.
#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <tenon/queue.hpp>
#include <vector>

#include "memory/resource.hpp"
#include "queues/lane.hpp"

namespace tenon::detail {

struct LaneOrigin {
  std::optional<NativeHandle> imported;
  std::shared_ptr<void> owner;  ///< Of what is imported.
  bool leased = false;
};

class QueueState {
 public:
  static Queue create(const Context& context, const QueueOptions& options, const LaneOrigin& origin = {});
  QueueState(ContextState& parent, const QueueOptions& chosen, const LaneOrigin& origin = {});
  QueueState(ContextState& parent, GraphState& recorded) : context(parent), recording(&recorded) {}
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  /// It does not wait: the lanes close once they have finished.
  ~QueueState();

  Lane& next_lane() { return lanes_.size() == 1 ? *lanes_.front() : rotate(); }
  /// Throws for a queue that records.
  [[nodiscard]] const std::vector<std::shared_ptr<Lane>>& lanes() const;
  [[nodiscard]] bool busy() const { return std::ranges::any_of(lanes_, &Lane::busy); }
  void await(Ticket& ticket) const;
  [[nodiscard]] std::shared_ptr<Ticket> barrier() const;

  ContextState& context;
  const QueueOptions options;
  GraphState* const recording = nullptr;

 private:
  Lane& rotate();

  std::vector<std::shared_ptr<Lane>> lanes_;
  std::deque<Resource> claims_;
  std::atomic<std::size_t> turn_ = 0;
};

/// A queue of the context's for one caller alone, so that its waits and failures concern nobody else.
class QueueLease {
 public:
  QueueLease(ContextState& context, const QueueOptions& options);
  QueueLease(const QueueLease&) = delete;
  QueueLease& operator=(const QueueLease&) = delete;
  /// Waits for what was submitted, unless it was abandoned.
  ~QueueLease();

  [[nodiscard]] QueueState& queue() const { return *queue_; }
  /// Waits for what Context::await was given. If `stop` fires first, the lease is abandoned.
  void await_turn(const Stop& stop);
  void finish();
  void abandon() { queue_.reset(); }

 private:
  std::unique_ptr<QueueState> queue_;
  bool finished_ = false;
};

/// Lane::finish for each, but a leased one is only waited for. They all start before the first wait.
void finish_all(const std::vector<std::shared_ptr<Lane>>& lanes, const Stop& stop);
void wait_for(const Event& event, const Stop& stop);
/// Whether it has finished or failed.
bool is_over(const std::shared_ptr<Ticket>& ticket);

}  // namespace tenon::detail
