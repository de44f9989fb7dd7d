#include "queue.hpp"

#include <algorithm>
#include <array>
#include <tenon/sdk/pitched.hpp>

#include "engine.hpp"

namespace tenon::opencl {
namespace {

using Sizes = std::array<std::size_t, 3>;

Sizes to_sizes(const auto& values) { return {values[0], values[1], values[2]}; }

/// NVIDIA's driver counts in 32 bits in fills and boxes, and past that it faults or silently touches other bytes. The
/// host then uses plain copies.
void decline_past_31_bits(std::uint64_t number) {
  if (number > INT32_MAX)
    throw sdk::Error(TENON_UNSUPPORTED, "not every OpenCL driver fills or copies boxes past 2 GiB");
}

Sizes origin_of(const tenon_pitched& side) { return {side.offset % side.row_pitch, side.offset / side.row_pitch, 0}; }

/// NVIDIA's driver refuses a box unless the gaps after its last row and slice lie in the buffer too.
bool fits_with_its_gaps(const tenon_pitched_copy& box) {
  return std::ranges::all_of(std::array{box.to, box.from}, [&](const tenon_pitched& side) {
    return side.memory == 0 || side.offset + (side.slice_pitch * box.slices) <=
                                   query<std::size_t>(cl().memory_info, to_buffer(side.memory), CL_MEM_SIZE);
  });
}

/// So many rows and slices of a box, from that row and slice on.
tenon_pitched_copy part_of(tenon_pitched_copy box, std::uint64_t slice, std::uint64_t slices, std::uint64_t row,
                           std::uint64_t rows) {
  for (tenon_pitched* side : {&box.to, &box.from}) {
    side->offset += (slice * side->slice_pitch) + (row * side->row_pitch);
    if (slices == 1) side->slice_pitch = side->row_pitch * rows;
  }
  box.rows = rows;
  box.slices = slices;
  return box;
}

}  // namespace

bool Fence::wait(std::uint64_t timeout_ns) {
  cl_event event = get();
  cl_int waited = CL_SUCCESS;
  if (timeout_ns == TENON_FOREVER) waited = cl().wait_for_events.unchecked(1, &event);
  // Spinning would take a core from a device that runs on the CPU.
  const std::uint64_t spin_ns = context_.device.info().type == TENON_DEVICE_CPU ? 0 : sdk::gpu_spin_ns;
  return sdk::poll_until(timeout_ns, spin_ns, [&] {
    cl_int state = CL_QUEUED;
    context_.check_outcome(
        cl().event_info.unchecked(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
    context_.check_outcome(state);
    context_.check_outcome(waited);
    return state == CL_COMPLETE;
  });
}

std::uint64_t Fence::nanoseconds_since(const Fence& earlier) const {
  const auto start = query<cl_ulong>(cl().profiling_info, earlier.get(), CL_PROFILING_COMMAND_END);
  return std::max(start, query<cl_ulong>(cl().profiling_info, get(), CL_PROFILING_COMMAND_END)) - start;
}

void Queue::write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) {
  enqueue(cl().write, to_buffer(to), CL_FALSE, offset, bytes, from);
}

void Queue::read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) {
  enqueue(cl().read, to_buffer(from), CL_FALSE, offset, bytes, to);
}

void Queue::copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
                 std::uint64_t bytes) {
  enqueue(cl().copy, to_buffer(from), to_buffer(to), from_offset, to_offset, bytes);
}

void Queue::launch(sdk::Kernel& kernel, const tenon_launch& launch) {
  const tenon_grid& grid = launch.grid;
  const Sizes offset = to_sizes(grid.offset);
  const Sizes global = to_sizes(grid.global);
  const Sizes local = to_sizes(grid.local);
  auto& ours = static_cast<Kernel&>(kernel);
  ours.with_arguments(this, launch.arguments, [&](cl_kernel bound) {
    const auto submit = [&](cl_event after, cl_event* done) {
      context_.check_submission(
          cl().launch.unchecked(handle_.get(), bound, grid.dimensions, offset == Sizes{} ? nullptr : offset.data(),
                                global.data(), local[0] == 0 ? nullptr : local.data(), after == nullptr ? 0 : 1,
                                after == nullptr ? nullptr : &after, done),
          cl().launch.name);
    };
    if (!ours.turns) return submit(nullptr, nullptr);
    ours.turns->take(context_.get(), handle_.get(), [&submit](cl_event after) {
      cl_event done = nullptr;
      submit(after, &done);
      return EventHandle(done);
    });
  });
}

std::unique_ptr<sdk::Fence> Queue::mark() {
  cl_event event = nullptr;
  context_.check_submission(cl().marker.unchecked(handle_.get(), 0, nullptr, &event), cl().marker.name);
  auto fence = std::make_unique<Fence>(context_, EventHandle(event));
  context_.check_outcome(cl().flush.unchecked(handle_.get()));
  return fence;
}

void Queue::await(sdk::Fence& fence) {
  cl_event event = static_cast<Fence&>(fence).get();
  context_.check_submission(cl().barrier.unchecked(handle_.get(), 1, &event, nullptr), cl().barrier.name);
}

void Queue::finish() { context_.check_outcome(cl().finish.unchecked(handle_.get())); }

void Queue::fill(tenon_memory to, std::uint64_t offset, std::uint64_t bytes, tenon_bytes pattern) {
  decline_past_31_bits(offset + bytes);
  enqueue(cl().fill, to_buffer(to), pattern.data, pattern.size, offset, bytes);
}

void Queue::copy_pitched(const tenon_pitched_copy& copy) {
  if (copy.to.memory == copy.from.memory && copy.to.row_pitch != copy.from.row_pitch)
    throw sdk::Error(TENON_UNSUPPORTED, "within one buffer, OpenCL copies only between boxes of one pitch");
  for (const tenon_pitched& side : {copy.to, copy.from}) {
    decline_past_31_bits(std::max(side.row_pitch * copy.rows, side.slice_pitch * copy.slices));
    decline_past_31_bits((side.offset + (side.slice_pitch * copy.slices)) / side.row_pitch);
  }
  sdk::for_each_box(copy, [&](const tenon_pitched_copy& box) {
    if (fits_with_its_gaps(box)) return copy_box(box);
    const std::uint64_t slice = box.slices - 1;
    const std::uint64_t row = box.rows - 1;
    if (slice > 0) copy_box(part_of(box, 0, slice, 0, box.rows));
    if (row > 0) copy_box(part_of(box, slice, 1, 0, row));
    copy_row(part_of(box, slice, 1, row, 1));
  });
}

void Queue::copy_box(const tenon_pitched_copy& box) {
  const auto& [to, from, row_bytes, rows, slices] = box;
  const Sizes to_origin = origin_of(to);
  const Sizes from_origin = origin_of(from);
  const Sizes region{row_bytes, rows, slices};
  if (from.memory == 0) {
    enqueue(cl().write_rectangle, to_buffer(to.memory), CL_FALSE, to_origin.data(), from_origin.data(), region.data(),
            to.row_pitch, to.slice_pitch, from.row_pitch, from.slice_pitch, from.host);
  } else if (to.memory == 0) {
    enqueue(cl().read_rectangle, to_buffer(from.memory), CL_FALSE, from_origin.data(), to_origin.data(), region.data(),
            from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch, to.host);
  } else {
    enqueue(cl().copy_rectangle, to_buffer(from.memory), to_buffer(to.memory), from_origin.data(), to_origin.data(),
            region.data(), from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch);
  }
}

void Queue::copy_row(const tenon_pitched_copy& row) {
  const auto& [to, from, bytes, rows, slices] = row;
  if (from.memory == 0) {
    write(to.memory, to.offset, static_cast<const std::byte*>(from.host) + from.offset, bytes);
  } else if (to.memory == 0) {
    read(static_cast<std::byte*>(to.host) + to.offset, from.memory, from.offset, bytes);
  } else {
    copy(to.memory, to.offset, from.memory, from.offset, bytes);
  }
}

void* Queue::map(tenon_memory memory, std::uint64_t offset, std::uint64_t bytes, std::uint32_t access) {
  const cl_map_flags flags =
      ((access & TENON_ACCESS_READ) != 0 ? CL_MAP_READ : 0) | ((access & TENON_ACCESS_WRITE) != 0 ? CL_MAP_WRITE : 0);
  cl_int status = CL_SUCCESS;
  void* host = cl().map.unchecked(handle_.get(), to_buffer(memory), CL_FALSE, flags, offset, bytes, 0, nullptr, nullptr,
                                  &status);
  context_.check_submission(status, cl().map.name);
  return host;
}

void Queue::unmap(tenon_memory memory, void* host) { enqueue(cl().unmap, to_buffer(memory), host); }

}  // namespace tenon::opencl
