#include "queue.hpp"

#include <cstring>
#include <tenon/sdk/extensions.hpp>

#include "engine.hpp"

namespace tenon::cpu {
namespace {

std::byte* address(tenon_memory memory, std::uint64_t offset) { return sdk::from_native<std::byte*>(memory + offset); }

}  // namespace

std::uint64_t Fence::nanoseconds_since(const Fence& earlier) const {
  return std::chrono::nanoseconds(outcome->time - earlier.outcome->time).count();
}

Queue::Queue(Scheduler& scheduler, std::uint32_t flags) : scheduler_(scheduler) {
  if ((flags & TENON_QUEUE_HIGH_PRIORITY) != 0) stream_.priority = 1;
  if ((flags & TENON_QUEUE_LOW_PRIORITY) != 0) stream_.priority = -1;
}

// The scheduler lets go of a stream only once its last fence or wait has passed.
Queue::~Queue() {
  if (tenon_error* failure = sdk::guard([&] { scheduler_.finish(stream_); })) failure->release(failure);
}

template <class MemoryJob>
void Queue::run_or_submit(const MemoryJob& job) {
  if (job.units() == 1 && is_clear()) {
    job.run(0, 1);
  } else {
    scheduler_.submit(stream_, [&](Command& command) { command.job = job; });
  }
}

void Queue::write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) {
  run_or_submit(CopyJob{address(to, offset), static_cast<const std::byte*>(from), bytes});
}

void Queue::read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) {
  run_or_submit(CopyJob{static_cast<std::byte*>(to), address(from, offset), bytes});
}

void Queue::copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
                 std::uint64_t bytes) {
  run_or_submit(CopyJob{address(to, to_offset), address(from, from_offset), bytes});
}

void Queue::fill(tenon_memory to, std::uint64_t offset, std::uint64_t bytes, tenon_bytes pattern) {
  FillJob job{address(to, offset), bytes, {}};
  for (std::size_t at = 0; at < job.repeated_pattern.size(); at += pattern.size) {
    std::memcpy(&job.repeated_pattern[at], pattern.data, pattern.size);
  }
  run_or_submit(job);
}

void* Queue::map(tenon_memory memory, std::uint64_t offset, std::uint64_t /*bytes*/, std::uint32_t /*access*/) {
  return address(memory, offset);
}

void Queue::launch(sdk::Kernel& kernel, const tenon_launch& launch) {
  auto& ours = static_cast<Kernel&>(kernel);
  LaunchJob job{&ours, ours.prepare(launch)};
  if (ours.is_brief(job.launch) && is_clear() && sdk::poll(launch.stop) == TENON_OK) {
    ours.run_brief(job.launch, job.units());
    return;
  }
  scheduler_.submit(stream_, [&](Command& command) {
    command.launch_data.adopt(job.launch, ours.signature());
    command.job = job;
  });
}

std::unique_ptr<sdk::Fence> Queue::mark() {
  auto fence = std::make_unique<Fence>(scheduler_, stream_);
  scheduler_.submit(stream_, [&](Command& command) { command.reports = fence->outcome; });
  return fence;
}

void Queue::await(sdk::Fence& fence) {
  scheduler_.submit(stream_, [&](Command& command) { command.awaits = static_cast<Fence&>(fence).outcome; });
}

void Queue::finish() {
  if (!is_clear()) scheduler_.finish(stream_);
}

}  // namespace tenon::cpu
