#include "queues/queue.hpp"

#include <algorithm>

#include "base/handles.hpp"
#include "devices/context.hpp"

namespace tenon {
namespace detail {
namespace {

constexpr std::size_t out_of_order_lanes = 4;
constexpr std::size_t max_idle_queues = 16;

}  // namespace

Queue QueueState::create(const Context& context, const QueueOptions& options, const LaneOrigin& origin) {
  const auto both = std::make_shared<std::pair<Context, std::optional<QueueState>>>();
  both->first = context;
  QueueState& queue = both->second.emplace(state(context), options, origin);
  return Handles::make<Queue>(std::shared_ptr<QueueState>(both, &queue));
}

QueueState::QueueState(ContextState& parent, const QueueOptions& chosen, const LaneOrigin& origin)
    : context(parent), options(chosen) {
  while (lanes_.size() < (options.out_of_order ? out_of_order_lanes : 1)) {
    Resource& claim = claims_.emplace_back();
    lanes_.push_back(context.open_lane(claim, options, origin));
    if (!origin.leased) context.join_barrier(*lanes_.back());
  }
}

QueueState::~QueueState() {
  if (context.keeper->forked()) return;
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    lanes_[index]->flush();
    claims_[index].use(lanes_[index]->setup().bit);
  }
}

const std::vector<std::shared_ptr<Lane>>& QueueState::lanes() const {
  if (recording != nullptr) refuse("a queue that records takes only launches, fills, copies and the _async transfers");
  context.keeper->check_open();
  return lanes_;
}

Lane& QueueState::rotate() {
  const auto& all = lanes();
  const auto idle = std::ranges::find_if(all, [](const auto& lane) { return !lane->busy(); });
  return idle != all.end() ? **idle : *all[turn_++ % all.size()];
}

void QueueState::await(Ticket& ticket) const {
  const auto& all = lanes();
  if (ticket.lane->setup().context_id == context.id) {
    for (const auto& lane : all) lane->await(ticket);
    return;
  }
  try {
    ticket.lane->wait(ticket, {});
  } catch (const Error& error) {
    for (const auto& lane : all) lane->inherit({error.kind(), error.what()});
  }
}

std::shared_ptr<Ticket> QueueState::barrier() const {
  Lane& first = *lanes().front();
  for (const auto& lane : std::span(lanes_).subspan(1)) first.await(*lane->mark());
  std::shared_ptr<Ticket> all = first.mark();
  for (const auto& lane : std::span(lanes_).subspan(1)) lane->await(*all);
  return all;
}

QueueLease::QueueLease(ContextState& context, const QueueOptions& options) {
  context.keeper->check_open();
  std::unique_lock lock(context.mutex_);
  auto& idle = context.idle_queues_;
  const auto found = std::ranges::find_if(idle, [&](const auto& queue) {
    return queue->options.profiling == options.profiling && queue->options.priority == options.priority;
  });
  if (found != idle.end()) {
    queue_ = std::move(*found);
    idle.erase(found);
  }
  lock.unlock();
  if (!queue_) queue_ = std::make_unique<QueueState>(context, options, LaneOrigin{.leased = true});
  context.join_barrier(queue_->next_lane());
}

void QueueLease::await_turn(const Stop& stop) {
  if (Lane& lane = queue_->next_lane(); !lane.busy() || lane.try_drain(stop)) return;
  abandon();
  stop.check("the wait");
}

void QueueLease::finish() {
  Lane& lane = queue_->next_lane();
  lane.wait(*lane.mark(), {});
  finished_ = true;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a leased queue has one lane, which is found without a check.
QueueLease::~QueueLease() {
  if (!queue_) return;
  if (!finished_) {
    queue_->next_lane().close();
    return;
  }
  ContextState& context = queue_->context;
  const std::scoped_lock lock(context.mutex_);
  if (context.idle_queues_.size() < max_idle_queues) context.idle_queues_.push_back(std::move(queue_));
}

void finish_all(const std::vector<std::shared_ptr<Lane>>& lanes, const Stop& stop) {
  if (lanes.size() > 1) {
    for (const auto& lane : lanes) lane->flush(stop);
  }
  for_all(lanes, [&](const auto& lane) {
    if (!lane->setup().leased) return lane->finish(stop);
    if (lane->busy()) lane->drain(stop);
  });
}

void wait_for(const Event& event, const Stop& stop) { state(event).lane->wait(state(event), stop); }

bool is_over(const std::shared_ptr<Ticket>& ticket) {
  try {
    return ticket->lane->wait(*ticket, {}, std::chrono::nanoseconds(0));
  } catch (const Error&) {
    return true;
  }
}

}  // namespace detail

using detail::Handles;
using detail::state;

Context Queue::context() const { return state(*this).context.handle(); }
QueueOptions Queue::options() const { return state(*this).options; }
void Queue::await(const Event& event) const { state(*this).await(state(event)); }
Event Queue::barrier() const { return Handles::make<Event>(state(*this).barrier()); }
void Queue::finish(const std::stop_token& stop) const { detail::finish_all(state(*this).lanes(), {stop}); }

void Queue::flush() const {
  for (const auto& lane : state(*this).lanes()) lane->flush();
}

NativeHandle Queue::native() const {
  return state(*this).context.device.interop().queue_export(plugin_handle().as<tenon_queue*>());
}

NativeHandle Queue::plugin_handle() const {
  const auto& lanes = state(*this).lanes();
  if (lanes.size() != 1) detail::raise(ErrorKind::unsupported, "an out-of-order queue has no single native queue");
  return lanes.front()->native().get();
}

}  // namespace tenon
