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

bool is_pageable(const void* host) { return Allocation(sdk::to_native(host)).type == 0; }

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
  return sdk::poll_until(timeout_ns, sdk::gpu_spin_ns, [&] {
    const CUresult status = cu().query_event.unchecked(event_);
    // The driver writes out what kernels have printed only in a call that could block.
    if (status != CUDA_ERROR_NOT_READY && primary_.has_output) cu().synchronize_event(event_);
    return has_finished(status, cu().query_event.name);
  });
}

std::uint64_t Fence::nanoseconds_since(const Fence& earlier) const {
  const Scope scope(primary_.context);
  return std::llround(1e6 * std::max(0.0F, cu().elapsed_ms.get<float>(earlier.event_, event_)));
}

bool Queue::drains_within(std::uint64_t timeout_ns) const {
  return sdk::poll_until(timeout_ns, timeout_ns,
                         [&] { return has_finished(cu().query_stream.unchecked(stream_), cu().query_stream.name); });
}

// Given pageable memory, the driver blocks behind the stream's earlier work, or reads the memory before that work has
// written it. So behind work that lasts, the stream itself moves the bytes through pinned memory.
void* Queue::stage_for(const void* host) {
  constexpr std::uint64_t patience_ns = 200'000;
  if (!is_pageable(host) || drains_within(patience_ns)) return nullptr;
  if (!stage_) stage_ = primary_.borrow_stage();
  return stage_.get();
}

void Queue::copy_on_host(void* to, const void* from, std::uint64_t bytes) {
  struct Copy {
    void* to;
    const void* from;
    std::uint64_t bytes;
  };
  const CUhostFn run = [](void* user) {
    const std::unique_ptr<Copy> copy(static_cast<Copy*>(user));
    std::memcpy(copy->to, copy->from, copy->bytes);
  };
  auto copy = std::make_unique<Copy>(Copy{to, from, bytes});
  cu().launch_on_host(stream_, run, copy.get());
  std::ignore = copy.release();
}

void Queue::write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) {
  const Scope scope(context_);
  void* const stage = stage_for(from);
  if (stage == nullptr) return cu().write(to + offset, from, bytes, stream_);
  for (std::uint64_t done = 0; done < bytes; done += Primary::stage_bytes) {
    const auto part = std::min<std::uint64_t>(bytes - done, Primary::stage_bytes);
    copy_on_host(stage, static_cast<const std::byte*>(from) + done, part);
    cu().write(to + offset + done, stage, part, stream_);
  }
}

void Queue::read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) {
  const Scope scope(context_);
  void* const stage = stage_for(to);
  if (stage == nullptr) return cu().read(to, from + offset, bytes, stream_);
  for (std::uint64_t done = 0; done < bytes; done += Primary::stage_bytes) {
    const auto part = std::min<std::uint64_t>(bytes - done, Primary::stage_bytes);
    cu().read(stage, from + offset + done, part, stream_);
    copy_on_host(static_cast<std::byte*>(to) + done, stage, part);
  }
}

void Queue::copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
                 std::uint64_t bytes) {
  const Current current(context_);
  cu().copy(to + to_offset, from + from_offset, bytes, stream_);
}

void Queue::launch(sdk::Kernel& kernel, const tenon_launch& launch) {
  const Current current(context_);
  auto& ours = static_cast<Kernel&>(kernel);
  const sdk::LaunchView view = ours.prepare(launch);
  Launch pieces(ours, view, ours.choose(view));
  do {
    const CUDA_KERNEL_NODE_PARAMS& piece = pieces.piece();
    cu().launch(piece.func, piece.gridDimX, piece.gridDimY, piece.gridDimZ, piece.blockDimX, piece.blockDimY,
                piece.blockDimZ, piece.sharedMemBytes, stream_, piece.kernelParams, nullptr);
  } while (pieces.advance());
}

std::unique_ptr<sdk::Fence> Queue::mark() {
  const Current current(context_);
  auto event = create<EventHandle>(context_, cu().create_event, timed_ ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
  cu().record_event(event.get(), stream_);
  return std::make_unique<Fence>(primary_, std::move(event));
}

void Queue::await(sdk::Fence& fence) {
  const Current current(context_);
  cu().stream_wait(stream_, static_cast<Fence&>(fence).get(), 0U);
}

// cuStreamSynchronize would spin for as long as the work takes.
void Queue::finish() {
  const Scope scope(context_);
  if (primary_.has_output || !drains_within(sdk::gpu_spin_ns)) mark()->wait(TENON_FOREVER);
}

void Queue::fill(tenon_memory to, std::uint64_t offset, std::uint64_t bytes, tenon_bytes pattern) {
  const Scope scope(context_);
  const CUdeviceptr start = to + offset;
  if (const auto fill = to_memset(start, bytes, pattern)) {
    if (fill->elementSize == 1) cu().fill_8(start, static_cast<std::uint8_t>(fill->value), fill->width, stream_);
    if (fill->elementSize == 2) cu().fill_16(start, static_cast<std::uint16_t>(fill->value), fill->width, stream_);
    if (fill->elementSize == 4) cu().fill_32(start, fill->value, fill->width, stream_);
    return;
  }
  // The driver takes a small pageable seed with the command. Each copy then doubles what is filled.
  std::array<std::byte, 4096> seed{};
  for (std::size_t at = 0; at < seed.size(); at += pattern.size) std::memcpy(&seed[at], pattern.data, pattern.size);
  cu().write(start, seed.data(), std::min<std::uint64_t>(bytes, seed.size()), stream_);
  for (std::uint64_t done = seed.size(); done < bytes; done *= 2)
    cu().copy(start + done, start, std::min(done, bytes - done), stream_);
}

void Queue::copy_pitched(const tenon_pitched_copy& copy) {
  const Scope scope(context_);
  if (copy.from.memory == 0 && is_pageable(copy.from.host)) finish();
  sdk::for_each_box(copy, [&](const tenon_pitched_copy& box) {
    const CUDA_MEMCPY3D description = to_memcpy(box);
    cu().copy_box(&description, stream_);
  });
}

void Queue::copy_peer(tenon_memory to, std::uint64_t to_offset, const Context& from_context, tenon_memory from,
                      std::uint64_t from_offset, std::uint64_t bytes) {
  if (from_context.get() == context_) return copy(to, to_offset, from, from_offset, bytes);
  const Scope scope(context_);
  cu().copy_peer(to + to_offset, context_, from + from_offset, from_context.get(), bytes, stream_);
}

}  // namespace tenon::cuda
