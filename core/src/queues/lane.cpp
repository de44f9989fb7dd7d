#include "queues/lane.hpp"

#include <algorithm>
#include <vector>

#include "base/handles.hpp"

namespace tenon::detail {
namespace {

constexpr Label no_work{nullptr, "the wait"};

std::uint64_t nanoseconds_to_block(const Stop& stop) {
  if (!stop.possible()) return TENON_FOREVER;
  const auto left = std::clamp<std::chrono::nanoseconds>(stop.deadline - Clock::now(), {}, stop_latency);
  return static_cast<std::uint64_t>(left.count());
}

}  // namespace

Lane::Lane(const DeviceState& device, std::shared_ptr<tenon_queue> native, Setup setup)
    : table_(device.tables.context),
      timing_(device.extensions.timing),
      setup_(std::move(setup)),
      native_(std::move(native)) {}

void Lane::check_open() const {
  process_.check();
  if (closed_) refuse("the context is closed");
}

bool Lane::admit(Lock& lock, const Label& label, const Stop* stop) {
  const Stop limit = stop == nullptr ? Stop() : *stop;
  if (!lock) lock.lock();
  check_open();
  const bool is_work = label.category != nullptr;
  if (submitted_ >= next_checkpoint_ && is_work) bound_depth(lock, limit);
  renew_ticket();
  if (failure_) {
    const auto what =
        is_work ? std::format("{} was skipped, because an earlier command failed: {}", label.name, failure_->message)
                : failure_->message;
    last_->failure = std::make_shared<Failure>(Failure{failure_->kind, what});
  } else if (const tenon_code code = limit.poll(); code != TENON_OK) {
    fail({static_cast<ErrorKind>(code),
          std::format("{} {} before it started", label.name, code == TENON_TIMED_OUT ? "timed out" : "was cancelled")});
    last_->failure = std::make_shared<Failure>(*failure_);
  } else if (setup_.timed && is_work) {
    last_->timing = std::make_unique<Ticket::Timing>(
        Ticket::Timing{make_fence(), Clock::now(), label.category, std::string(label.name)});
  }
  plain_ = !failure_ && !setup_.timed;
  return !failure_;
}

void Lane::bound_depth(Lock& lock, const Stop& stop) {
  const std::uint64_t stride = std::max<std::uint64_t>(setup_.depth / 4, 1);
  do {
    seal();
    advance();
    if (submitted_ - completed_ + stride <= setup_.depth || sealed_.empty()) {
      next_checkpoint_ = submitted_ + stride;
      break;
    }
  } while (settle(lock, *std::shared_ptr(sealed_.front()), stop));
  if (lock) lock.unlock();
  release_finished();
  lock.lock();
  check_open();
}

/// A ticket that somebody holds gets its fence now, so that waiting for it never covers later work.
void Lane::renew_ticket() {
  if (last_.use_count() > 1) {
    seal();
    advance();
    std::swap(last_, spare_);
  }
  if (last_.use_count() != 1) last_ = std::allocate_shared<Ticket>(sdk::Recycler<Ticket>(), shared_from_this());
  last_->failure.reset();
  last_->exported.reset();
  last_->timing.reset();
  last_->duration = {};
  last_->duration_failure.reset();
}

Fence Lane::own_fence(tenon_fence* fence) const {
  return own(fence, table_.fence_destroy, native_, sdk::Recycler<Fence>());
}

Fence Lane::make_fence() {
  tenon_fence* fence = nullptr;
  check(table_.queue_mark(native_.get(), &fence));
  return own_fence(fence);
}

void Lane::seal() {
  if (!last_ || last_->resolved || last_->fence) return;
  tenon_fence* fence = nullptr;
  if (tenon_error* error = table_.queue_mark(native_.get(), &fence)) {
    // With no fence to wait for, only finishing shows that the commands are done with their memory.
    const Failure cause = take(error);
    tenon_error* outcome = table_.queue_finish(native_.get());
    advance();
    resolve(*last_,
            outcome != nullptr ? outcome : sdk::make_error(static_cast<tenon_code>(cause.kind), cause.message.c_str()));
    return;
  }
  last_->fence = own_fence(fence);
  sealed_.push_back(last_);
}

void Lane::fail(Failure failure) {
  if (!failure_) failure_ = std::move(failure);
  plain_ = false;
}

void Lane::resolve(Ticket& ticket, tenon_error* error) {
  if (error != nullptr) {
    const Failure failure = take(error);
    if (ticket.resolved) return;
    fail(failure);
    if (!ticket.failure) ticket.failure = std::make_shared<Failure>(failure);
  }
  if (ticket.timing && ticket.fence && !ticket.failure) measure(ticket);
  ticket.timing.reset();
  ticket.fence.reset();
  ticket.resolved = true;
  if (ticket.sequence > completed_.load(std::memory_order_relaxed))
    completed_.store(ticket.sequence, std::memory_order_release);
}

void Lane::measure(Ticket& ticket) {
  const auto between = [&](const Fence& earlier, const Fence& later) {
    std::uint64_t nanoseconds = 0;
    if (tenon_error* error = timing_->elapsed_ns(earlier.get(), later.get(), &nanoseconds))
      ticket.duration_failure = std::make_shared<Failure>(take(error));
    return std::chrono::nanoseconds(nanoseconds);
  };
  const Ticket::Timing& timing = *ticket.timing;
  ticket.duration = between(timing.start, ticket.fence);
  if (!setup_.trace) return;
  // The device's clock has no origin: a command starts when it was submitted, or in step with the one before.
  auto start = timing.submitted;
  if (traced_fence_ && traced_until_ > start) start = traced_until_ + between(traced_fence_, timing.start);
  setup_.trace->add_span(setup_.track, timing.name, timing.category, start, ticket.duration);
  traced_fence_ = ticket.fence;
  traced_until_ = start + ticket.duration;
}

void Lane::advance() {
  for (; !sealed_.empty(); sealed_.pop_front()) {
    Ticket& oldest = *sealed_.front();
    std::uint32_t reached = 0;
    tenon_error* error = table_.fence_wait(oldest.fence.get(), 0, &reached);
    if (error == nullptr && reached == 0) return;
    resolve(oldest, error);
  }
}

/// Waits without the lock, and returns with it, unless `stop` fired first.
bool Lane::settle(Lock& lock, Ticket& ticket, const Stop& stop) {
  if (!ticket.resolved && !ticket.fence && !stop.possible()) {
    const std::shared_ptr<tenon_queue> queue = native_;
    lock.unlock();
    tenon_error* error = table_.queue_finish(queue.get());
    lock.lock();
    advance();
    if (!ticket.fence) {
      resolve(ticket, error);
    } else if (error != nullptr) {
      take(error);  // It may be that of a later command. The fence tells.
    }
  }
  if (!ticket.resolved) seal();
  while (!ticket.resolved) {
    const Fence fence = ticket.fence;
    lock.unlock();
    std::uint32_t reached = 0;
    if (tenon_error* error = table_.fence_wait(fence.get(), nanoseconds_to_block(stop), &reached)) take(error);
    if (!stop.acquire(lock)) return false;
    advance();
    if (!ticket.resolved && stop.poll() != TENON_OK) return false;
  }
  return true;
}

bool Lane::wait(Ticket& ticket, const Stop& stop, Timeout limit) {
  process_.check();
  const Stop bounded = stop.within(limit);
  Lock lock(mutex_, std::defer_lock);
  if (!bounded.acquire(lock) || !settle(lock, ticket, bounded)) {
    stop.check("the wait");
    return false;
  }
  const std::shared_ptr<const Failure> failure = ticket.failure;
  lock.unlock();
  release_finished();
  if (failure) raise(*failure);
  return true;
}

std::shared_ptr<Ticket> Lane::mark(const Stop& stop) {
  process_.check();
  Lock lock(mutex_, std::defer_lock);
  if (!stop.acquire(lock)) stop.check("the wait");
  if (closed_) return last_ ? last_ : std::make_shared<Ticket>(shared_from_this());
  if (!is_clear()) admit(lock, no_work, nullptr);
  number_command();
  return last_;
}

void Lane::flush(const Stop& stop) {
  Lock lock(mutex_, std::defer_lock);
  if (!stop.acquire(lock)) return;
  seal();
  advance();
}

void Lane::await(const Fence& fence) {
  Lock lock(mutex_);
  if (closed_) return;
  const bool admitted = admit(lock, no_work, nullptr);
  number_command();
  if (admitted) check(table_.queue_await(native_.get(), fence.get()));
}

void Lane::inherit(const Failure& failure) {
  const Lock lock(mutex_);
  fail(failure);
}

void Lane::await(Ticket& ticket) {
  Lane& source = *ticket.lane;
  Lock lock(source.mutex_);
  // In its own lane, order and failure follow by themselves.
  if (&source == this && !ticket.resolved) return;
  if (!ticket.resolved) source.seal();
  const Fence fence = ticket.fence;
  const std::shared_ptr<const Failure> failure = ticket.failure;
  lock.unlock();
  if (fence) await(fence);
  if (failure) inherit(*failure);
}

void Lane::finish(const Stop& stop) {
  const std::shared_ptr<Ticket> ticket = mark(stop);
  try {
    wait(*ticket, stop);
  } catch (const Error&) {
    Lock lock(mutex_, std::defer_lock);
    if (!stop.acquire(lock) || !ticket->resolved || !ticket->failure) throw;
    // Of several threads that meet one failure, the first clears it.
    if (closed_ || !failure_ || resumed_at_ >= ticket->sequence) throw;
    // The lock keeps new commands out. What others have submitted meanwhile is being skipped, so this is short.
    tenon_error* error = table_.queue_finish(native_.get());
    while (!sealed_.empty()) advance();
    resolve(*last_, error);
    const Failure cause = *failure_;
    check(table_.queue_resume(native_.get()));
    failure_.reset();
    resumed_at_ = submitted_;
    raise(cause);
  }
}

bool Lane::try_drain(const Stop& stop) {
  Lock lock(mutex_, std::defer_lock);
  if (!stop.acquire(lock) || (last_ && !settle(lock, *std::shared_ptr(last_), stop))) return false;
  lock.unlock();
  release_finished();
  return true;
}

void Lane::close() noexcept {
  if (process_.forked()) return;
  Lock lock(mutex_);
  closed_ = true;
  plain_ = false;
  if (const std::shared_ptr<Ticket> newest = last_) settle(lock, *newest, {});
  while (!sealed_.empty()) settle(lock, *std::shared_ptr(sealed_.front()), {});
  last_ = spare_ = nullptr;
  traced_fence_.reset();
  native_.reset();
  lock.unlock();
  keeps_any_ = true;  // A `keep` may be under way, and no later call would see to it.
  release_finished();
}

std::chrono::nanoseconds Lane::duration(Ticket& ticket) {
  wait(ticket, {});
  if (!setup_.timed) refuse("the event has no duration, because its queue was made without profiling");
  const Lock lock(mutex_);
  if (ticket.duration_failure) raise(*ticket.duration_failure);
  return ticket.duration;
}

Fence Lane::exported_fence(Ticket& ticket, Fence substitute) {
  const Lock lock(mutex_);
  if (ticket.exported) return ticket.exported;
  if (closed_) return ticket.exported = std::move(substitute);
  if (!ticket.resolved) seal();
  plain_ = false;
  return ticket.exported = ticket.fence ? ticket.fence : make_fence();
}

std::shared_ptr<tenon_queue> Lane::native() {
  const Lock lock(mutex_);
  check_open();
  return native_;
}

void Lane::keep(std::shared_ptr<void> object) {
  const std::scoped_lock lock(kept_mutex_);
  if (!busy()) return;
  kept_.emplace_back(submitted_, std::move(object));
  keeps_any_ = true;
}

void Lane::poll() {
  if (!keeps_any_) return;
  if (Lock lock(mutex_, std::try_to_lock); lock) {
    advance();
    if (sealed_.empty()) {
      seal();
      advance();
    }
  }
  release_finished();
}

void Lane::release_finished() {
  if (!keeps_any_) return;
  std::vector<std::shared_ptr<void>> finished;  // Released after the lock.
  const std::scoped_lock lock(kept_mutex_);
  for (; !kept_.empty() && kept_.front().first <= completed_; kept_.pop_front()) {
    finished.push_back(std::move(kept_.front().second));
  }
  keeps_any_ = !kept_.empty();
}

}  // namespace tenon::detail
