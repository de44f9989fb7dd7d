#include "devices/exit.hpp"

#include <set>

#include "devices/context.hpp"
#include "devices/runtime.hpp"

namespace tenon::detail {
namespace {

/// A driver may be compiling for a queued launch. A kernel that takes longer must not keep the process alive.
constexpr std::chrono::seconds exit_patience{10};

struct StartedRuntimes {
  std::mutex mutex;
  std::set<std::weak_ptr<Runtime>, std::owner_less<>> all;
};

StartedRuntimes& started_runtimes() {
  static auto* const never_destroyed = new StartedRuntimes;
  return *never_destroyed;
}

void settle_all() {
  // After fork() the lock may belong to a thread that does not exist.
  const std::unique_lock lock(started_runtimes().mutex, std::try_to_lock);
  if (!lock) return;
  const Stop stop = Stop().within(exit_patience);
  for (const auto& weak : std::exchange(started_runtimes().all, {})) {
    const auto runtime = weak.lock();
    if (runtime && !runtime->forked()) runtime->settle(stop);
  }
}

}  // namespace

void settle_before_exit(const std::weak_ptr<Runtime>& runtime) {
  const std::scoped_lock lock(started_runtimes().mutex);
  std::erase_if(started_runtimes().all, [](const auto& known) { return known.expired(); });
  started_runtimes().all.insert(runtime);
  platform::run_first_at_exit(settle_all);
}

}  // namespace tenon::detail
