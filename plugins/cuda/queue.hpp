#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <tenon/sdk/recycling.hpp>

#include "context.hpp"
#include "staging.hpp"

namespace tenon::cuda {

class Fence final : public sdk::Fence, public sdk::Recycled<Fence> {
 public:
  /// Borrows the event.
  Fence(const Primary& primary, CUevent event) : primary_(primary), event_(event) {}
  /// Reaching it shows that `queue` has finished that many commands.
  Fence(const Primary& primary, EventHandle event, Progress& queue, std::uint64_t commands)
      : primary_(primary), event_(event.get()), owned_(std::move(event)), queue_(&queue), commands_(commands) {}

  bool wait(std::uint64_t timeout_ns) override;
  [[nodiscard]] std::uint64_t nanoseconds_since(const Fence& earlier) const;
  [[nodiscard]] tenon_native native() const noexcept { return sdk::to_native(event_); }
  [[nodiscard]] CUevent get() const noexcept { return event_; }

 private:
  const Primary& primary_;
  CUevent event_;
  EventHandle owned_;
  Progress* queue_ = nullptr;
  std::uint64_t commands_ = 0;
};

class Queue final : public sdk::Queue {
 public:
  /// Borrows the stream.
  Queue(Context& context, CUstream stream, std::uint32_t flags)
      : primary_(context.primary),
        context_(context.get()),
        stream_(stream),
        timed_((flags & TENON_QUEUE_TIMED) != 0),
        staging_(primary_, stream),
        progress_{stream} {
    primary_.lulls.watch(progress_);
  }
  Queue(Context& context, StreamHandle stream, std::uint32_t flags) : Queue(context, stream.get(), flags) {
    owned_ = std::move(stream);
    is_shared_ = false;
  }
  ~Queue() override { primary_.lulls.forget(progress_); }

  void write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) override;
  void read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) override;
  void copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
            std::uint64_t bytes) override;
  void launch(sdk::Kernel& kernel, const tenon_launch& launch) override;
  std::unique_ptr<sdk::Fence> mark() override;
  void await(sdk::Fence& fence) override;
  void finish() override;

  void fill(tenon_memory to, std::uint64_t offset, std::uint64_t bytes, tenon_bytes pattern);
  void copy_pitched(const tenon_pitched_copy& copy);
  void copy_peer(tenon_memory to, std::uint64_t to_offset, const Context& from_context, tenon_memory from,
                 std::uint64_t from_offset, std::uint64_t bytes);
  void replay(CUgraphExec graph);
  [[nodiscard]] tenon_native native() noexcept {
    is_shared_ = true;
    return sdk::to_native(stream_);
  }

 private:
  /// How the newest command ends, which decides the quickest way to wait for it.
  enum class Last : std::uint8_t { kernel, inline_write, finished_read, other };

  void count(Last kind) noexcept;
  [[nodiscard]] bool drains_within(std::uint64_t timeout_ns) const;
  [[nodiscard]] bool signals_within(std::uint64_t timeout_ns);
  /// Whether the copy is short and the stream idle, so that the calling thread can move the bytes.
  [[nodiscard]] bool can_copy_at_once(std::uint64_t bytes) const;

  Primary& primary_;
  CUcontext context_;
  CUstream stream_;
  bool timed_;
  StreamHandle owned_;
  Staging staging_;

  Progress progress_;
  /// Others may submit to the stream too, so it can be busy whatever the progress.
  std::atomic<bool> is_shared_ = true;
  std::atomic<Last> last_ = Last::other;

  std::mutex signal_mutex_;
  std::shared_ptr<void> signal_;
  CUdeviceptr signal_address_ = 0;
};

/// A fill as one of the driver's own, which repeat 1, 2 or 4 aligned bytes. Nothing if it is not one of those.
std::optional<CUDA_MEMSET_NODE_PARAMS> to_memset(CUdeviceptr to, std::uint64_t bytes, tenon_bytes pattern);

/// Throws TENON_UNSUPPORTED for a pitch that the driver does not take.
CUDA_MEMCPY3D to_memcpy(const tenon_pitched_copy& box);

}  // namespace tenon::cuda
