// Runs the commands of all the device's queues on a pool of threads, and on the threads that wait for them.
#pragma once

#include <tenon/sdk/abi.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <tenon/sdk/arguments.hpp>
#include <thread>
#include <vector>

#include "jobs.hpp"

namespace tenon::cpu {

/// What became of a point in a queue.
struct Outcome {
  bool reached = false;
  std::exception_ptr failure;
  std::chrono::steady_clock::time_point time;
};

/// A job, or else a point to report or to wait for.
struct Command {
  std::optional<Job> job;
  std::shared_ptr<Outcome> reports;
  std::shared_ptr<Outcome> awaits;
  sdk::LaunchData launch_data;  ///< Commands are reused, and with them this memory.

  /// A range of the job's units. Each thread starts with the same one in every launch, whose data its cache may still
  /// hold.
  struct alignas(64) Share {
    std::atomic<std::uint64_t> next = 0;
    std::uint64_t end = 0;
  };
  std::vector<Share> share_memory;
  std::span<Share> shares;
  unsigned runners = 0;
};

/// A queue's side of the scheduler, whose mutex guards it.
struct Stream {
  int priority = 0;
  std::list<Command> pending;
  std::list<Command> spare;
  std::exception_ptr failure;
  std::uint64_t submitted = 0;
  std::uint64_t finished = 0;
  /// Nothing is pending and nothing has failed. It may be read without the mutex.
  std::atomic<bool> is_clear = true;
};

class Scheduler {
 public:
  explicit Scheduler(unsigned threads) : threads_(threads) {}
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Appends the command that `prepare` fills in.
  template <class Prepare>
  void submit(Stream& stream, const Prepare& prepare) {
    const std::unique_lock lock(mutex_);
    if (stream.spare.empty()) stream.spare.emplace_back();
    prepare(stream.spare.front());
    enqueue(stream);
  }

  /// These throw the failure that they find.
  void finish(Stream& stream);
  bool wait(Stream& stream, const Outcome& outcome, std::uint64_t timeout_ns);

  void resume(Stream& stream);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void enqueue(Stream& stream);
  void start_threads();
  void retire_finished();
  void announce();

  [[nodiscard]] bool has_room(const Stream& stream) const;
  Stream* most_deserving();
  /// The pool's threads have places from 1 up. Waiters and the stand-in have 0.
  void work_on(Lock& lock, Stream& stream, unsigned place, bool may_leave);
  /// False if it left units for later.
  bool run_share(const Job& job, Command::Share& share, std::optional<std::uint64_t> leave_after) const;

  template <class Done>
  void help_until(Lock& lock, Stream& stream, const Done& done);
  void await_change(Lock& lock);
  void serve(unsigned place);
  void stand_in();

  const unsigned threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable needs_stand_in_;
  /// Counts the times that a command became ready or finished, for those who spin.
  std::atomic<std::uint64_t> changes_ = 0;
  std::vector<Stream*> active_;
  unsigned idle_waiters_ = 0;
  bool stand_in_sleeps_ = false;
  bool closing_ = false;
  std::vector<std::thread> pool_;
};

}  // namespace tenon::cpu
