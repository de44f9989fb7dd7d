#include "queues/transfer.hpp"

#include <algorithm>
#include <bit>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "memory/element_types.hpp"
#include "memory/region.hpp"
#include "queues/graph.hpp"

namespace tenon {
namespace detail {
namespace {

constexpr std::size_t staging_bytes = std::size_t{16} << 20;

tenon_pitched whole(const Region& region) {
  return {region.memory, nullptr, region.offset, region.bytes, region.bytes};
}

bool is_one_row(const tenon_pitched_copy& box) { return box.rows == 1 && box.slices == 1; }

bool suits_fill_extension(const Transfer& fill) {
  const std::size_t size = fill.pattern->size();
  return std::has_single_bit(size) && size <= TENON_MAX_PATTERN_BYTES && fill.box.to.offset % size == 0;
}

void issue_fill(const Transfer& fill, const DeviceState& device, tenon_queue* queue) {
  const tenon_pitched& to = fill.box.to;
  const std::uint64_t bytes = fill.box.row_bytes;
  if (device.extensions.fill != nullptr && suits_fill_extension(fill) &&
      supported(device.extensions.fill->queue_fill(queue, to.memory, to.offset, bytes, sdk::to_abi(*fill.pattern)))) {
    return;
  }
  const tenon_context_table& table = device.tables.context;
  check(table.queue_write(queue, to.memory, to.offset, fill.pattern->data(), fill.pattern->size()));
  for (std::uint64_t filled = fill.pattern->size(); filled < bytes; filled *= 2) {
    check(
        table.queue_copy(queue, to.memory, to.offset + filled, to.memory, to.offset, std::min(filled, bytes - filled)));
  }
}

std::uint64_t row_offset(const tenon_pitched& side, std::uint64_t row, std::uint64_t rows) {
  return side.offset + (row / rows * side.slice_pitch) + (row % rows * side.row_pitch);
}

void issue_copy(const tenon_pitched_copy& box, const DeviceState& device, tenon_queue* queue) {
  const tenon_pitched_table* pitched = device.extensions.pitched;
  if (!is_one_row(box) && pitched != nullptr && supported(pitched->queue_copy_pitched(queue, &box))) return;
  for (std::uint64_t row = 0; row < box.rows * box.slices; ++row) {
    check(device.tables.context.queue_copy(queue, box.to.memory, row_offset(box.to, row, box.rows), box.from.memory,
                                           row_offset(box.from, row, box.rows), box.row_bytes));
  }
}

/// The rows of each side ascend, so one pass over both finds any that meet.
bool overlaps(const tenon_pitched_copy& box) {
  if (box.to.memory != box.from.memory) return false;
  const std::uint64_t count = box.rows * box.slices;
  for (std::uint64_t to_row = 0, from_row = 0; to_row < count && from_row < count;) {
    const std::uint64_t to = row_offset(box.to, to_row, box.rows);
    const std::uint64_t from = row_offset(box.from, from_row, box.rows);
    if (std::max(to, from) - std::min(to, from) < box.row_bytes) return true;
    ++(to < from ? to_row : from_row);
  }
  return false;
}

Event submit(QueueState& queue, const Transfer& transfer) {
  if (transfer.kind == Transfer::Kind::copy && !transfer.empty() && overlaps(transfer.box)) {
    refuse("copy: the source and the destination overlap");
  }
  if (queue.recording != nullptr) {
    queue.recording->add(transfer);
    return {};
  }
  Lane& lane = queue.next_lane();
  transfer.use(lane.setup().bit);
  const char* name = std::array{"write", "read", "copy", "fill"}[static_cast<std::size_t>(transfer.kind)];
  const auto keep_pattern = transfer.pattern
                                ? on_release([&] { lane.keep(std::const_pointer_cast<std::string>(transfer.pattern)); })
                                : nullptr;
  return Handles::make<Event>(
      lane.submit({"copy", name}, nullptr, [&](tenon_queue* native) { transfer.issue(queue.context.device, native); }));
}

void check_host_size(const char* command, const AnyBuffer& buffer, std::size_t bytes) {
  if (bytes == buffer.size_bytes()) return;
  refuse("{}: the buffer has {} bytes ({} of {}), but the host memory has {}; use a view for a part", command,
         buffer.size_bytes(), buffer.size(), to_string(buffer.type()), bytes);
}

void check_types(const AnyBuffer& to, const AnyBuffer& from) {
  if (serves(from.type(), to.type()) || serves(to.type(), from.type())) return;
  refuse("copy: the destination holds {}, but the source holds {}; use as<T>() to reinterpret", to_string(to.type()),
         to_string(from.type()));
}

void check_alike(const AnyBuffer& to, const AnyBuffer& from) {
  check_types(to, from);
  if (to.size_bytes() == from.size_bytes()) return;
  refuse("copy: the destination has {} bytes, but the source has {}; use a view for a part", to.size_bytes(),
         from.size_bytes());
}

tenon_pitched locate(const AnyBuffer& buffer, const Pitch& pitch, const std::array<std::uint64_t, 3>& extent,
                     const char* side) {
  // Saturating, so that no overflow can pass the check.
  const auto scaled_sum = [](std::uint64_t count, std::uint64_t step, std::uint64_t base) {
    return step != 0 && count > (UINT64_MAX - base) / step ? UINT64_MAX : base + (count * step);
  };
  const std::uint64_t row = pitch.row != 0 ? pitch.row : extent[0];
  const std::uint64_t packed_slice = scaled_sum(extent[1], row, 0);
  const std::uint64_t slice = pitch.slice != 0 ? pitch.slice : packed_slice;
  if (scaled_sum(pitch.origin[0], 1, extent[0]) > row || slice < packed_slice) {
    refuse("copy: the box does not fit the {}'s row pitch of {} and slice pitch of {}", side, row, slice);
  }
  const std::uint64_t first = scaled_sum(pitch.origin[2], slice, scaled_sum(pitch.origin[1], row, pitch.origin[0]));
  const std::uint64_t end =
      scaled_sum(extent[2] - 1, slice, scaled_sum(extent[1] - 1, row, scaled_sum(extent[0], 1, first)));
  if (end > buffer.size()) refuse("copy: the box ends at element {} of the {}, which has {}", end, side, buffer.size());
  const std::uint64_t size = buffer.type().size;
  const std::uint64_t row_bytes = (extent[1] > 1 ? row : extent[0]) * size;
  return {state(buffer).memory, nullptr, state(buffer).offset + (first * size), row_bytes,
          extent[2] > 1 ? slice * size : row_bytes * extent[1]};
}

std::optional<Event> copy_from_peer(QueueState& queue, Region& to, Region& from) {
  const tenon_peer_table* peer = queue.context.device.extensions.peer;
  if (peer == nullptr || &from.context->device.backend != &queue.context.device.backend || to.bytes == 0)
    return std::nullopt;
  const auto source = from.context->native();
  const auto memory = from.pin();
  Lane& lane = queue.next_lane();
  to.use(lane.setup().bit);
  bool possible = true;
  const auto event = Handles::make<Event>(lane.submit({"copy", "copy"}, nullptr, [&](tenon_queue* native) {
    possible = supported(
        peer->queue_copy_peer(native, to.memory, to.offset, source.get(), from.memory, from.offset, to.bytes));
  }));
  event.wait();
  return possible ? std::optional(event) : std::nullopt;
}

Event waited(const QueueState& queue, const auto& submit_it) {
  static_cast<void>(queue.lanes());
  Event event = submit_it();
  event.wait();
  return event;
}

}  // namespace

void Transfer::use(std::uint64_t lanes) const {
  if (to) state(to).use(lanes);
  if (from) state(from).use(lanes);
}

void Transfer::issue(const DeviceState& device, tenon_queue* queue) const {
  if (empty()) return;
  const tenon_context_table& table = device.tables.context;
  switch (kind) {
    case Transfer::Kind::write:
      return check(table.queue_write(queue, box.to.memory, box.to.offset, box.from.host, box.row_bytes));
    case Transfer::Kind::read:
      return check(table.queue_read(queue, box.to.host, box.from.memory, box.from.offset, box.row_bytes));
    case Transfer::Kind::copy:
      return issue_copy(box, device, queue);
    case Transfer::Kind::fill:
      return issue_fill(*this, device, queue);
  }
}

std::optional<tenon_command> Transfer::command() const {
  const bool is_fill = kind == Transfer::Kind::fill && suits_fill_extension(*this);
  if (!is_fill && !(kind == Transfer::Kind::copy && is_one_row(box))) return std::nullopt;
  return tenon_command{.struct_size = sizeof(tenon_command),
                       .kind = is_fill ? TENON_COMMAND_FILL : TENON_COMMAND_COPY,
                       .to = box.to.memory,
                       .to_offset = box.to.offset,
                       .from = box.from.memory,
                       .from_offset = box.from.offset,
                       .bytes = box.row_bytes,
                       .pattern = is_fill ? sdk::to_abi(*pattern) : tenon_bytes{}};
}

Region& region_in(const QueueState& queue, const AnyBuffer& buffer, const char* command) {
  Region& region = state(buffer);
  if (region.context.get() != &queue.context) {
    refuse("{}: the buffer belongs to another context, on {}; use Queue::copy_from to bring it over", command,
           region.context->device.info.id);
  }
  return region;
}

Event submit_write(QueueState& queue, const AnyBuffer& to, std::span<const std::byte> from) {
  const Region& region = region_in(queue, to, "write");
  check_host_size("write", to, from.size());
  return submit(queue, {Transfer::Kind::write,
                        to,
                        {},
                        {whole(region), {.host = const_cast<std::byte*>(from.data())}, region.bytes, 1, 1}});
}

Event submit_fill(QueueState& queue, const AnyBuffer& to, std::span<const std::byte> pattern) {
  const Region& region = region_in(queue, to, "fill");
  if (pattern.empty() || region.bytes % pattern.size() != 0) {
    refuse("fill: a pattern of {} bytes does not divide a buffer of {}", pattern.size(), region.bytes);
  }
  if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) pattern = pattern.first(1);
  auto kept = std::make_shared<const std::string>(reinterpret_cast<const char*>(pattern.data()), pattern.size());
  return submit(queue, {Transfer::Kind::fill, to, {}, {whole(region), {}, region.bytes, 1, 1}, std::move(kept)});
}

Event submit_read(QueueState& queue, std::span<std::byte> to, const AnyBuffer& from) {
  const Region& region = region_in(queue, from, "read");
  check_host_size("read", from, to.size());
  return submit(queue, {Transfer::Kind::read, {}, from, {{.host = to.data()}, whole(region), region.bytes, 1, 1}});
}

void write_now(const AnyBuffer& to, std::span<const std::byte> from) {
  QueueLease lease(*state(to).context, {});
  submit_write(lease.queue(), to, from);
  lease.finish();
}

}  // namespace detail

using detail::region_in;
using detail::state;

Event Queue::write_bytes_async(const AnyBuffer& to, std::span<const std::byte> from) const {
  return detail::submit_write(state(*this), to, from);
}

Event Queue::read_bytes_async(std::span<std::byte> to, const AnyBuffer& from) const {
  return detail::submit_read(state(*this), to, from);
}

Event Queue::write_bytes(const AnyBuffer& to, std::span<const std::byte> from) const {
  return detail::waited(state(*this), [&] { return write_bytes_async(to, from); });
}

Event Queue::read_bytes(std::span<std::byte> to, const AnyBuffer& from) const {
  return detail::waited(state(*this), [&] { return read_bytes_async(to, from); });
}

Event Queue::fill_bytes(const AnyBuffer& buffer, std::span<const std::byte> pattern) const {
  return detail::submit_fill(state(*this), buffer, pattern);
}

Event Queue::copy(const AnyBuffer& to, const AnyBuffer& from) const {
  const tenon_pitched_copy box{detail::whole(region_in(state(*this), to, "copy")),
                               detail::whole(region_in(state(*this), from, "copy")), to.size_bytes(), 1, 1};
  detail::check_alike(to, from);
  return detail::submit(state(*this), {detail::Transfer::Kind::copy, to, from, box});
}

Event Queue::copy(const AnyBuffer& to, const Pitch& to_pitch, const AnyBuffer& from, const Pitch& from_pitch,
                  const Range& extent) const {
  region_in(state(*this), to, "copy");
  region_in(state(*this), from, "copy");
  detail::check_types(to, from);
  if (to.type().size != from.type().size) detail::refuse("copy: a box needs elements of one size on both sides");
  if (extent.dimensions == 0) detail::refuse("copy: the box has no extent");
  std::array<std::uint64_t, 3> sizes{1, 1, 1};
  std::copy_n(extent.sizes.begin(), std::min(extent.dimensions, 3U), sizes.begin());
  tenon_pitched_copy box{};
  if (!std::ranges::contains(sizes, 0)) {
    box = {detail::locate(to, to_pitch, sizes, "destination"), detail::locate(from, from_pitch, sizes, "source"),
           sizes[0] * to.type().size, sizes[1], sizes[2]};
  }
  return detail::submit(state(*this), {detail::Transfer::Kind::copy, to, from, box});
}

Event Queue::copy_from(const AnyBuffer& to, const Queue& from_queue, const AnyBuffer& from) const {
  detail::Region& target = region_in(state(*this), to, "copy_from");
  detail::Region& source = region_in(state(from_queue), from, "copy_from");
  detail::check_alike(to, from);
  from_queue.barrier().wait();
  if (target.context == source.context) return detail::waited(state(*this), [&] { return copy(to, from); });
  if (auto event = detail::copy_from_peer(state(*this), target, source)) return std::move(*event);

  std::vector<std::byte> staging(std::min(target.bytes, detail::staging_bytes));
  Event last;
  std::size_t done = 0;
  do {
    const auto part = std::span(staging).first(std::min(staging.size(), target.bytes - done));
    from_queue.read_bytes(part, from.as<std::byte>().view(done, part.size()));
    last = write_bytes(to.as<std::byte>().view(done, part.size()), part);
    done += part.size();
  } while (done < target.bytes);
  return last;
}

}  // namespace tenon
