// One in-order queue of a plugin, with the sequence numbers and events that the ABI leaves to the host.
//
// Commands are numbered as they are submitted. A fence is made only where one is needed: for an event that is waited
// on or outlives the next submission, and now and then to bound the depth. Its memory is recycled, so a launch
// allocates nothing.
#pragma once

#include <tenon/sdk/abi.h>

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tenon/sdk/recycling.hpp>

#include "base/platform.hpp"
#include "base/trace.hpp"
#include "devices/device.hpp"

namespace tenon::detail {

class Lane;
using Fence = std::shared_ptr<tenon_fence>;

/// What a command is called in messages and traces.
struct Label {
  const char* category;
  std::string_view name;
};

/// The object behind an Event. Its lane's mutex guards it.
struct Ticket : std::enable_shared_from_this<Ticket> {
  explicit Ticket(std::shared_ptr<Lane> owner) : lane(std::move(owner)) {}

  struct Timing {
    Fence start;
    Clock::time_point submitted;
    const char* category;
    std::string name;
  };

  const std::shared_ptr<Lane> lane;
  std::uint64_t sequence = 0;
  bool resolved = true;
  std::shared_ptr<const Failure> failure;  ///< Set from the start for a command that was dropped.
  Fence fence;                             ///< Unless resolved, only the newest ticket lacks one.
  Fence exported;
  std::unique_ptr<Timing> timing;
  std::chrono::nanoseconds duration{};
  std::shared_ptr<const Failure> duration_failure;
};

class Lane : public std::enable_shared_from_this<Lane> {
 public:
  struct Setup {
    std::weak_ptr<ContextState> context;
    std::uint64_t context_id;
    std::uint64_t bit;  ///< Stands for it among its context's lanes, though not uniquely.
    std::uint64_t depth;
    bool timed;
    bool leased;  ///< Its failures are for its QueueLease alone, which never resumes it.
    std::shared_ptr<Trace> trace;
    std::uint64_t track;
  };

  Lane(const DeviceState& device, std::shared_ptr<tenon_queue> native, Setup setup);

  /// Numbers a command and calls `issue` with the plugin's queue. If the lane has failed or `stop` has fired, the
  /// command is dropped instead, and its ticket fails.
  template <class Issue>
  std::shared_ptr<Ticket> submit(const Label& label, const Stop* stop, const Issue& issue) {
    process_.check();
    std::unique_lock lock(mutex_, std::defer_lock);
    const bool admitted = (stop == nullptr && lock.try_lock() && is_clear()) || admit(lock, label, stop);
    number_command();
    if (admitted) issue(native_.get());
    if (last_->timing) seal();
    return last_;
  }

  // The lane of a dropped queue closes by itself at any time, so these treat a closed lane as one that has finished.

  /// A ticket for all that was submitted so far, by others too where the queue is shared.
  std::shared_ptr<Ticket> mark(const Stop& stop = {});
  void flush(const Stop& stop = {});
  /// Later commands wait for a ticket of the same context.
  void await(Ticket& ticket);
  void await(const Fence& fence);
  /// Later commands fail.
  void inherit(const Failure& failure);
  /// False if `limit` passed first. It throws the ticket's failure, or for `stop`.
  bool wait(Ticket& ticket, const Stop& stop, Timeout limit = {});
  /// Waits for everything, and throws and forgets a failure.
  void finish(const Stop& stop);
  /// Waits for everything, and leaves a failure to be reported later.
  [[nodiscard]] bool try_drain(const Stop& stop);
  void drain(const Stop& stop = {}) {
    if (!try_drain(stop)) stop.check("the wait");
  }
  void close() noexcept;

  std::chrono::nanoseconds duration(Ticket& ticket);
  /// The same one at each call. A closed lane can make none, and takes `substitute`.
  Fence exported_fence(Ticket& ticket, Fence substitute = {});
  [[nodiscard]] std::shared_ptr<tenon_queue> native();

  /// Holds an object until the commands so far have finished. It never blocks.
  void keep(std::shared_ptr<void> object);
  /// Lets go of what the finished commands kept, without waiting for any.
  void poll();

  [[nodiscard]] bool busy() const noexcept { return completed_ < submitted_; }
  [[nodiscard]] bool keeps_any() const noexcept { return keeps_any_; }
  [[nodiscard]] bool closed() const noexcept { return closed_; }
  [[nodiscard]] const Setup& setup() const noexcept { return setup_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Whether the next command can take over the last ticket with nothing else to see to.
  [[nodiscard]] bool is_clear() const noexcept {
    return plain_ && last_.use_count() == 1 && submitted_.load(std::memory_order_relaxed) < next_checkpoint_;
  }

  void number_command() noexcept {
    last_->sequence = submitted_.load(std::memory_order_relaxed) + 1;
    last_->resolved = false;
    submitted_.store(last_->sequence, std::memory_order_relaxed);
  }

  bool admit(Lock& lock, const Label& label, const Stop* stop);
  void bound_depth(Lock& lock, const Stop& stop);
  void renew_ticket();
  [[nodiscard]] Fence own_fence(tenon_fence* fence) const;
  Fence make_fence();
  void seal();
  bool settle(Lock& lock, Ticket& ticket, const Stop& stop);
  void advance();
  void resolve(Ticket& ticket, tenon_error* error);
  void measure(Ticket& ticket);
  void fail(Failure failure);
  void check_open() const;
  void release_finished();

  const tenon_context_table table_;
  const tenon_timing_table* const timing_;
  const Setup setup_;
  const platform::ProcessMark process_;

  std::mutex mutex_;
  std::shared_ptr<tenon_queue> native_;
  bool plain_ = false;  ///< It is open, untimed and sound, and the last ticket carries nothing.
  std::uint64_t next_checkpoint_ = 0;
  std::shared_ptr<Ticket> last_;
  std::shared_ptr<Ticket> spare_;
  std::list<std::shared_ptr<Ticket>, sdk::Recycler<std::shared_ptr<Ticket>>> sealed_;
  std::optional<Failure> failure_;
  std::uint64_t resumed_at_ = 0;
  Fence traced_fence_;
  Clock::time_point traced_until_;
  std::atomic<bool> closed_ = false;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<std::uint64_t> completed_ = 0;

  std::mutex kept_mutex_;
  std::deque<std::pair<std::uint64_t, std::shared_ptr<void>>> kept_;
  std::atomic<bool> keeps_any_ = false;
};

}  // namespace tenon::detail
