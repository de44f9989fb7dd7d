// With N threads allowed, the pool has N - 1 that start at once, and leaves the last place to the thread that waits:
// most launches are waited for, and waking one thread while another goes to sleep would cost more than a small launch.
// A stand-in takes that place where nobody comes to wait, or where the waiter must stay free to give up.
#include "scheduler.hpp"

#include <algorithm>
#include <utility>

#include "tallies.hpp"

namespace tenon::cpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto spin_time = 100us;
constexpr auto stand_in_delay = 1ms;
/// A thread takes units in batches of about this long, and looks for a reason to stop between them.
constexpr auto batch_time = 400us;
/// Splitting work more finely than this costs more than it evens out.
constexpr auto brief_time = 25us;
constexpr std::size_t most_spare_commands = 1024;

bool has_units_left(const Command& command) {
  return std::ranges::any_of(command.shares, [](const Command::Share& share) {
    return share.next.load(std::memory_order_relaxed) < share.end;
  });
}

void share_out(Command& command, unsigned threads) {
  const std::uint64_t units = command.job ? std::visit([](const auto& job) { return job.units(); }, *command.job) : 0;
  const std::size_t count = std::min<std::uint64_t>(units, threads);
  if (command.share_memory.size() < count) command.share_memory = std::vector<Command::Share>(count);
  command.shares = std::span(command.share_memory).first(count);
  std::uint64_t start = 0;
  for (std::size_t index = 0; index < count; ++index) {
    command.shares[index].next.store(start, std::memory_order_relaxed);
    start += (units - start) / (count - index);
    command.shares[index].end = start;
  }
}

/// Takes the first command off a stream, unless it has yet to run.
bool retire_first(Stream& stream) {
  Command& command = stream.pending.front();
  if (command.runners > 0) return false;
  if (!stream.failure && (command.awaits ? !command.awaits->reached : has_units_left(command))) return false;
  if (command.awaits && !stream.failure) stream.failure = command.awaits->failure;
  if (command.reports) *command.reports = {true, stream.failure, Clock::now()};

  command.job.reset();
  command.reports.reset();
  command.awaits.reset();
  stream.spare.splice(stream.spare.begin(), stream.pending, stream.pending.begin());
  if (stream.spare.size() > most_spare_commands) stream.spare.pop_back();
  ++stream.finished;
  return true;
}

}  // namespace

Scheduler::~Scheduler() {
  {
    const Lock lock(mutex_);
    closing_ = true;
    announce();
    needs_stand_in_.notify_one();
  }
  for (std::thread& thread : pool_) thread.join();
}

void Scheduler::enqueue(Stream& stream) {
  Command& command = stream.spare.front();
  share_out(command, threads_);
  if (command.job) start_threads();
  const bool is_first = stream.pending.empty();
  if (is_first) active_.push_back(&stream);
  stream.pending.splice(stream.pending.end(), stream.spare, stream.spare.begin());
  ++stream.submitted;
  stream.is_clear.store(false, std::memory_order_relaxed);
  if (!is_first) return;

  retire_finished();
  if (stream.pending.empty()) return;
  announce();
  if (stand_in_sleeps_) needs_stand_in_.notify_one();
}

void Scheduler::start_threads() {
  if (pool_.empty()) pool_.emplace_back(&Scheduler::stand_in, this);
  while (pool_.size() < threads_) pool_.emplace_back(&Scheduler::serve, this, pool_.size());
}

void Scheduler::retire_finished() {
  // One stream's fence can release another.
  for (bool again = true; again;) {
    again = false;
    for (Stream* stream : active_) {
      while (!stream->pending.empty() && retire_first(*stream)) again = true;
    }
  }
  std::erase_if(active_, [](Stream* stream) {
    if (!stream->pending.empty()) return false;
    stream->is_clear.store(!stream->failure, std::memory_order_release);
    return true;
  });
}

void Scheduler::announce() {
  changes_.fetch_add(1, std::memory_order_relaxed);
  changed_.notify_all();
}

bool Scheduler::has_room(const Stream& stream) const {
  return !stream.pending.empty() && has_units_left(stream.pending.front()) && stream.pending.front().runners < threads_;
}

Stream* Scheduler::most_deserving() {
  const auto need = [](const Stream* stream) { return std::pair(-stream->priority, stream->pending.front().runners); };
  auto best = active_.end();
  for (auto stream = active_.begin(); stream != active_.end(); ++stream) {
    if (has_room(**stream) && (best == active_.end() || need(*stream) < need(*best))) best = stream;
  }
  if (best == active_.end()) return nullptr;
  // Equals take turns.
  std::rotate(best, best + 1, active_.end());
  return active_.back();
}

void Scheduler::work_on(Lock& lock, Stream& stream, unsigned place, bool may_leave) {
  Command& command = stream.pending.front();
  ++command.runners;
  std::optional<std::uint64_t> leave_after;
  // With other streams waiting, a pool thread chooses anew after each batch of full length.
  if (may_leave) leave_after = changes_.load(std::memory_order_relaxed) - (active_.size() > 1 ? 1 : 0);
  lock.unlock();
  std::exception_ptr failure;
  try {
    const Tallies::Stay stay;
    for (std::size_t step = 0; step < command.shares.size(); ++step) {
      if (!run_share(*command.job, command.shares[(place + step) % command.shares.size()], leave_after)) break;
    }
  } catch (...) {
    failure = std::current_exception();
    for (Command::Share& share : command.shares) share.next = share.end;
  }
  lock.lock();
  if (!stream.failure) stream.failure = failure;
  if (--command.runners > 0 || has_units_left(command)) return;
  retire_finished();
  announce();
}

bool Scheduler::run_share(const Job& job, Command::Share& share, std::optional<std::uint64_t> leave_after) const {
  std::uint64_t first = share.next.load(std::memory_order_relaxed);
  if (first == share.end) return true;
  std::uint64_t batch = 1;
  std::uint64_t brief = 1;
  for (auto started = Clock::now(); first < share.end;) {
    // Batches shrink near the end, so that all threads finish together.
    const std::uint64_t rest = share.end - first;
    const std::uint64_t wanted = std::clamp<std::uint64_t>(std::clamp(brief, rest / 6, rest / 2), 1, batch);
    const std::uint64_t count = std::min(sdk::round_up(wanted, grain_of(job)), rest);
    if (!share.next.compare_exchange_weak(first, first + count, std::memory_order_relaxed)) continue;
    std::visit([&](const auto& kind) { kind.run(first, first + count); }, job);

    const auto now = Clock::now();
    const auto took = now - std::exchange(started, now);
    brief = count * brief_time / (took + 1ns);
    batch = took < batch_time / 4 ? count * 4 : std::max<std::uint64_t>(count * batch_time / took, 1);
    if (took >= batch_time / 4 && leave_after && *leave_after != changes_.load(std::memory_order_relaxed)) return false;
    first = share.next.load(std::memory_order_relaxed);
  }
  return true;
}

void Scheduler::await_change(Lock& lock) {
  const std::uint64_t seen = changes_.load(std::memory_order_relaxed);
  const auto has_changed = [&] { return changes_.load(std::memory_order_relaxed) != seen; };
  lock.unlock();
  const auto deadline = Clock::now() + spin_time;
  while (!(has_changed() && lock.try_lock()) && Clock::now() < deadline) std::this_thread::yield();
  if (!lock.owns_lock()) lock.lock();
  changed_.wait(lock, has_changed);
}

void Scheduler::serve(unsigned place) {
  for (Lock lock(mutex_); !closing_;) {
    Stream* stream = most_deserving();
    stream != nullptr ? work_on(lock, *stream, place, true) : await_change(lock);
  }
}

void Scheduler::stand_in() {
  for (Lock lock(mutex_); !closing_;) {
    const std::uint64_t seen = changes_.load(std::memory_order_relaxed);
    needs_stand_in_.wait_for(lock, stand_in_delay,
                             [&] { return closing_ || (idle_waiters_ > 0 && most_deserving() != nullptr); });
    while (Stream* stream = most_deserving()) work_on(lock, *stream, 0, true);
    // While launches keep coming, looking now and then is cheaper than being woken for each.
    if (seen != changes_.load(std::memory_order_relaxed)) continue;
    stand_in_sleeps_ = true;
    needs_stand_in_.wait(lock, [&] { return closing_ || !active_.empty(); });
    stand_in_sleeps_ = false;
  }
}

template <class Done>
void Scheduler::help_until(Lock& lock, Stream& stream, const Done& done) {
  while (!done()) has_room(stream) ? work_on(lock, stream, 0, false) : await_change(lock);
}

void Scheduler::finish(Stream& stream) {
  Lock lock(mutex_);
  const std::uint64_t last = stream.submitted;
  help_until(lock, stream, [&] { return stream.finished >= last; });
  if (stream.failure) std::rethrow_exception(stream.failure);
}

bool Scheduler::wait(Stream& stream, const Outcome& outcome, std::uint64_t timeout_ns) {
  Lock lock(mutex_);
  const auto reached = [&] { return outcome.reached; };
  if (timeout_ns == TENON_FOREVER) {
    help_until(lock, stream, reached);
  } else if (timeout_ns != 0 && !reached()) {
    ++idle_waiters_;
    needs_stand_in_.notify_one();
    changed_.wait_for(lock, std::chrono::nanoseconds(std::min<std::uint64_t>(timeout_ns, INT64_MAX / 2)), reached);
    --idle_waiters_;
  }
  if (outcome.failure) std::rethrow_exception(outcome.failure);
  return reached();
}

void Scheduler::resume(Stream& stream) {
  const Lock lock(mutex_);
  stream.failure = nullptr;
  stream.is_clear.store(stream.pending.empty(), std::memory_order_release);
}

}  // namespace tenon::cpu
