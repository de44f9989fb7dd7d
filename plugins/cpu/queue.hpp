#pragma once

#include <tenon/sdk/contracts.hpp>
#include <tenon/sdk/recycling.hpp>

#include "scheduler.hpp"

namespace tenon::cpu {

class Fence final : public sdk::Fence, public sdk::Recycled<Fence> {
 public:
  Fence(Scheduler& scheduler, Stream& stream) : scheduler_(scheduler), stream_(stream) {}

  bool wait(std::uint64_t timeout_ns) override { return scheduler_.wait(stream_, *outcome, timeout_ns); }
  [[nodiscard]] std::uint64_t nanoseconds_since(const Fence& earlier) const;
  static tenon_native native() noexcept { return 0; }

  const std::shared_ptr<Outcome> outcome = std::allocate_shared<Outcome>(sdk::Recycler<Outcome>());

 private:
  Scheduler& scheduler_;
  Stream& stream_;
};

/// Work that takes less time than handing it to another thread runs at once, if nothing is ahead of it.
class Queue final : public sdk::Queue {
 public:
  Queue(Scheduler& scheduler, std::uint32_t flags);
  ~Queue() override;

  void write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) override;
  void read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) override;
  void copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
            std::uint64_t bytes) override;
  void launch(sdk::Kernel& kernel, const tenon_launch& launch) override;
  std::unique_ptr<sdk::Fence> mark() override;
  void await(sdk::Fence& fence) override;
  void finish() override;
  void resume() override { scheduler_.resume(stream_); }

  void fill(tenon_memory to, std::uint64_t offset, std::uint64_t bytes, tenon_bytes pattern);
  static void* map(tenon_memory memory, std::uint64_t offset, std::uint64_t bytes, std::uint32_t access);
  static void unmap(tenon_memory /*memory*/, void* /*host*/) {}
  static tenon_native native() noexcept { return 0; }

 private:
  [[nodiscard]] bool is_clear() const { return stream_.is_clear.load(std::memory_order_acquire); }
  template <class MemoryJob>
  void run_or_submit(const MemoryJob& job);

  Scheduler& scheduler_;
  Stream stream_;
};

}  // namespace tenon::cpu
