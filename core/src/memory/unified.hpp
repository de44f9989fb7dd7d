// Where a unified buffer's data is current, and bringing it to a launch.
#pragma once

#include <mutex>
#include <span>
#include <tenon/argument.hpp>
#include <vector>

#include "compile/program.hpp"
#include "queues/queue.hpp"

namespace tenon::detail {

class UnifiedState : public std::enable_shared_from_this<UnifiedState> {
 public:
  struct Copy {
    std::shared_ptr<void> enrolment;  ///< Lets a context that closes hand the data back.
    AnyBuffer buffer;
    Queue user;  ///< The queue that used it last, if that may not have finished.
    /// The uses by other queues. `user` was told to wait for them, but a queue that has failed skips its waits.
    std::vector<std::shared_ptr<Ticket>> earlier;
  };

  UnifiedState(ElementType element, std::size_t bytes)
      : type(element), host(make_vector<std::vector<std::byte>>(bytes)) {}

  void download(std::span<std::byte> to, const Stop& stop);
  void refresh_host(const Stop& stop);
  /// Keeps only that context's copy, if no command uses it, and gives it the host's data.
  void renew_copies(const ContextState& context);
  Copy& current_copy(QueueState& queue, const Stop& stop);
  /// Drops the copy in that context, after saving its data if no other place has it.
  void leave(const ContextState& context);

  const ElementType type;
  std::mutex mutex;
  std::vector<std::byte> host;
  bool host_is_current = true;
  std::vector<Copy> copies;
  bool copies_are_current = true;  ///< All or none: small ones outlast a write on the host, for their memory's sake.
  std::atomic<std::uint64_t> transfers = 0;
};

/// Locks the unified buffers among a launch's arguments, and puts current device buffers in their place.
class UnifiedArguments {
 public:
  UnifiedArguments(QueueState& queue, const Binding& kernel, std::span<ArgumentView> arguments, const Stop& stop);

  /// Call it once the launch is submitted. `user` is empty if the launch will finish while this object lives.
  void commit(const Queue& user);
  [[nodiscard]] bool empty() const { return uses_.empty(); }

 private:
  struct Use {
    UnifiedState* unified;
    bool written = false;
    AnyBuffer buffer;
    std::unique_lock<std::mutex> lock;
  };

  std::vector<Use> uses_;
};

}  // namespace tenon::detail
