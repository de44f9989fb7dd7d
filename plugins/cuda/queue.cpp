#include "queue.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <tenon/sdk/pitched.hpp>

#include "launch.hpp"

namespace tenon::cuda {
namespace {

bool has_finished(CUresult status, const char* query) {
  if (status != CUDA_ERROR_NOT_READY) check(status, query);
  return status == CUDA_SUCCESS;
}

/// An application may have registered only the start of a range.
std::uint64_t pinned_bytes_at(const void* host) {
  return Allocation(sdk::to_native(host)).bytes_after(sdk::to_native(host));
}

}  // namespace

std::optional<CUDA_MEMSET_NODE_PARAMS> to_memset(CUdeviceptr to, std::uint64_t bytes, tenon_bytes pattern) {
  const auto* const data = static_cast<const std::byte*>(pattern.data);
  std::size_t period = pattern.size;
  while (period > 1 && std::memcmp(data, data + (period / 2), period / 2) == 0) period /= 2;
  if (period > sizeof(unsigned) || to % period != 0) return std::nullopt;
  CUDA_MEMSET_NODE_PARAMS fill{
      .dst = to, .elementSize = static_cast<unsigned>(period), .width = bytes / period, .height = 1};
  std::memcpy(&fill.value, data, period);
  return fill;
}

CUDA_MEMCPY3D to_memcpy(const tenon_pitched_copy& box) {
  const auto& [to, from, row_bytes, rows, slices] = box;
  if (std::max(to.row_pitch, from.row_pitch) > INT32_MAX)
    throw sdk::Error(TENON_UNSUPPORTED, "CUDA takes no row pitch of 2 GiB or more");
  CUDA_MEMCPY3D copy{.srcMemoryType = from.memory == 0 ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
                     .srcDevice = from.memory + from.offset,
                     .srcPitch = from.row_pitch,
                     .srcHeight = from.slice_pitch / from.row_pitch,
                     .dstMemoryType = to.memory == 0 ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
                     .dstDevice = to.memory + to.offset,
                     .dstPitch = to.row_pitch,
                     .dstHeight = to.slice_pitch / to.row_pitch,
                     .WidthInBytes = row_bytes,
                     .Height = rows,
                     .Depth = slices};
  if (from.memory == 0) copy.srcHost = static_cast<const std::byte*>(from.host) + from.offset;
  if (to.memory == 0) copy.dstHost = static_cast<std::byte*>(to.host) + to.offset;
  return copy;
}

bool Fence::wait(std::uint64_t timeout_ns) {
  const Scope scope(primary_.context);
  const bool reached = sdk::poll_until(timeout_ns, sdk::gpu_spin_ns, [&] {
    const CUresult status = cu().query_event.unchecked(event_);
    // The driver writes out what kernels have printed only in a call that could block.
    if (status != CUDA_ERROR_NOT_READY && primary_.has_output) cu().synchronize_event(event_);
    return has_finished(status, cu().query_event.name);
  });
  if (reached && queue_ != nullptr) queue_->reach(commands_);
  return reached;
}

std::uint64_t Fence::nanoseconds_since(const Fence& earlier) const {
  const Scope scope(primary_.context);
  return std::llround(1e6 * std::max(0.0F, cu().elapsed_ms.get<float>(earlier.event_, event_)));
}

bool Queue::drains_within(std::uint64_t timeout_ns) const {
  return sdk::poll_until(timeout_ns, timeout_ns,
                         [&] { return has_finished(cu().query_stream.unchecked(stream_), cu().query_stream.name); });
}

// The stream writes to host memory, which shows sooner than the driver's own calls do.
bool Queue::signals_within(std::uint64_t timeout_ns) {
  const std::unique_lock lock(signal_mutex_, std::try_to_lock);
  if (!lock) return false;
  if (!signal_) signal_ = primary_.borrow_pinned(sizeof(std::uint32_t));
  if (signal_address_ == 0) signal_address_ = cu().pinned_address.get<CUdeviceptr>(signal_.get(), 0U);
  const std::atomic_ref signal(*static_cast<std::uint32_t*>(signal_.get()));
  // A write that came too late for an earlier call may still be on its way, with a value that is not used again.
  static std::atomic<std::uint32_t> unused_value = 0;
  const std::uint32_t value = ++unused_value;
  signal = ~value;
  return cu().write_value.unchecked(stream_, signal_address_, value, 0U) == CUDA_SUCCESS &&
         sdk::poll_until(timeout_ns, timeout_ns, [&] { return signal == value; });
}

void Queue::count(Last kind) noexcept {
  last_.store(kind, std::memory_order_relaxed);
  std::atomic<std::uint64_t>& submitted = progress_.submitted;
  if (kind != Last::finished_read)
    submitted.store(submitted.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

bool Queue::can_copy_at_once(std::uint64_t bytes) const {
  constexpr std::uint64_t patience_ns = 200'000;
  return bytes <= Staging::most_at_once && ((!is_shared_ && progress_.is_done()) || drains_within(patience_ns));
}

// Given ordinary memory, the driver is slow, and blocks behind the stream's earlier work or overtakes it.
void Queue::write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) {
  // The driver sends so few bytes with the command itself.
  constexpr std::uint64_t inline_bytes = 16 << 10;
  const Scope scope(context_);
  const std::uint64_t pinned = pinned_bytes_at(from);
  if (pinned >= bytes) {
    cu().write(to + offset, from, bytes, stream_);
  } else if (!can_copy_at_once(bytes)) {
    staging_.write(to + offset, from, bytes);
  } else if (bytes <= inline_bytes && pinned == 0) {
    cu().write(to + offset, from, bytes, stream_);
    return count(Last::inline_write);
  } else {
    staging_.write_at_once(to + offset, from, bytes);
  }
  count(Last::other);
}

void Queue::read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) {
  const Scope scope(context_);
  if (pinned_bytes_at(to) >= bytes) {
    cu().read(to, from + offset, bytes, stream_);
  } else if (!can_copy_at_once(bytes)) {
    staging_.read(to, from + offset, bytes);
  } else {
    staging_.read_at_once(to, from + offset, bytes);
    progress_.reach(progress_.submitted);
    return count(Last::finished_read);
  }
  count(Last::other);
}

void Queue::copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
                 std::uint64_t bytes) {
  const Current current(context_);
  cu().copy(to + to_offset, from + from_offset, bytes, stream_);
  count(Last::other);
}

void Queue::launch(sdk::Kernel& kernel, const tenon_launch& launch) {
  auto& ours = static_cast<Kernel&>(kernel);
  const sdk::LaunchView view = ours.prepare(launch);
  const Code code = ours.choose(view);
  CUlaunchAttribute early;
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  const bool starts_early = code.waits && last_ == Last::kernel && !is_shared_ && !timed_;
  Launch pieces(ours, view, code);
  const Lulls::Launching launching(primary_.lulls);
  do {
    const CUDA_KERNEL_NODE_PARAMS& piece = pieces.piece();
    const CUlaunchConfig shape{piece.gridDimX,  piece.gridDimY,        piece.gridDimZ,       piece.blockDimX,
                               piece.blockDimY, piece.blockDimZ,       piece.sharedMemBytes, stream_,
                               &early,          starts_early ? 1U : 0U};
    // Recent drivers take the context from the stream, and others refuse the launch without any effect.
    if (!owned_ || cu().launch.unchecked(&shape, piece.func, piece.kernelParams, nullptr) != CUDA_SUCCESS) {
      const Current current(context_);
      cu().launch(&shape, piece.func, piece.kernelParams, nullptr);
    }
    count(Last::kernel);
  } while (pieces.advance());
}

void Queue::replay(CUgraphExec graph) {
  const Current current(context_);
  const Lulls::Launching launching(primary_.lulls);
  cu().launch_graph(graph, stream_);
  count(Last::other);
}

std::unique_ptr<sdk::Fence> Queue::mark() {
  const std::uint64_t submitted = progress_.submitted;
  return std::make_unique<Fence>(primary_,
                                 record_event(context_, stream_, timed_ ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
                                 progress_, submitted);
}

void Queue::await(sdk::Fence& fence) {
  const Current current(context_);
  cu().stream_wait(stream_, static_cast<Fence&>(fence).get(), 0U);
  count(Last::other);
}

// cuStreamSynchronize would spin for as long as the work takes.
void Queue::finish() {
  const std::uint64_t submitted = progress_.submitted;
  const Last last = last_.exchange(Last::other);
  const bool prints = primary_.has_output;
  if (last == Last::finished_read && progress_.is_done() && !is_shared_ && !prints) return;
  const Scope scope(context_);
  const bool can_signal = last == Last::kernel || last == Last::inline_write;
  if (prints || !(can_signal ? signals_within(sdk::gpu_spin_ns) : drains_within(sdk::gpu_spin_ns)))
    mark()->wait(TENON_FOREVER);
  progress_.reach(submitted);
}

void Queue::fill(tenon_memory to, std::uint64_t offset, std::uint64_t bytes, tenon_bytes pattern) {
  const Scope scope(context_);
  const CUdeviceptr start = to + offset;
  if (const auto fill = to_memset(start, bytes, pattern)) {
    if (fill->elementSize == 1) cu().fill_8(start, static_cast<std::uint8_t>(fill->value), fill->width, stream_);
    if (fill->elementSize == 2) cu().fill_16(start, static_cast<std::uint16_t>(fill->value), fill->width, stream_);
    if (fill->elementSize == 4) cu().fill_32(start, fill->value, fill->width, stream_);
    return count(Last::other);
  }
  // The driver takes a small pageable seed with the command. Each copy then doubles what is filled.
  std::array<std::byte, 4096> seed{};
  for (std::size_t at = 0; at < seed.size(); at += pattern.size) std::memcpy(&seed[at], pattern.data, pattern.size);
  cu().write(start, seed.data(), std::min<std::uint64_t>(bytes, seed.size()), stream_);
  for (std::uint64_t done = seed.size(); done < bytes; done *= 2)
    cu().copy(start + done, start, std::min(done, bytes - done), stream_);
  count(Last::other);
}

void Queue::copy_pitched(const tenon_pitched_copy& copy) {
  const Scope scope(context_);
  if (copy.from.memory == 0 && pinned_bytes_at(copy.from.host) == 0) finish();
  sdk::for_each_box(copy, [&](const tenon_pitched_copy& box) {
    const CUDA_MEMCPY3D description = to_memcpy(box);
    cu().copy_box(&description, stream_);
    count(Last::other);
  });
}

void Queue::copy_peer(tenon_memory to, std::uint64_t to_offset, const Context& from_context, tenon_memory from,
                      std::uint64_t from_offset, std::uint64_t bytes) {
  if (from_context.get() == context_) return copy(to, to_offset, from, from_offset, bytes);
  const Scope scope(context_);
  cu().copy_peer(to + to_offset, context_, from + from_offset, from_context.get(), bytes, stream_);
  count(Last::other);
}

}  // namespace tenon::cuda
