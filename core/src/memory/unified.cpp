#include "memory/unified.hpp"

#include <algorithm>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "memory/element_types.hpp"
#include "memory/region.hpp"
#include "queues/transfer.hpp"

namespace tenon {
namespace detail {

void UnifiedState::download(std::span<std::byte> to, const Stop& stop) {
  Copy& copy = copies.front();
  std::erase_if(copy.earlier, is_over);
  for (const auto& use : copy.earlier) use->lane->wait(*use, stop);
  if (copy.user && !stop.possible() && !state(copy.user).options.out_of_order) {
    copy.user.read_bytes(to, copy.buffer);
  } else {
    if (copy.user) wait_for(copy.user.barrier(), stop);
    QueueLease lease(*state(copy.buffer).context, {});
    submit_read(lease.queue(), to, copy.buffer);
    lease.finish();
  }
  ++transfers;
}

void UnifiedState::refresh_host(const Stop& stop) {
  if (!host_is_current) download(host, stop);
  host_is_current = true;
}

void UnifiedState::renew_copies(const ContextState& context) {
  std::erase_if(copies, [&](const Copy& copy) {
    return state(copy.buffer).context.get() != &context || (copy.user && state(copy.user).busy()) ||
           !std::ranges::all_of(copy.earlier, is_over);
  });
  for (Copy& copy : copies) {
    write_now(copy.buffer, host);
    copy.user = {};
    ++transfers;
  }
  copies_are_current = true;
}

UnifiedState::Copy& UnifiedState::current_copy(QueueState& queue, const Stop& stop) {
  if (!copies_are_current) renew_copies(queue.context);
  for (Copy& copy : copies) {
    if (state(copy.buffer).context.get() != &queue.context) continue;
    std::erase_if(copy.earlier, is_over);
    if (copy.user && (&state(copy.user) != &queue || queue.options.out_of_order)) {
      std::shared_ptr<Ticket> use = state(copy.user).barrier();
      std::erase_if(copy.earlier, [&](const auto& older) { return older->lane == use->lane; });
      copy.earlier.push_back(std::move(use));
    }
    for (const auto& use : copy.earlier) queue.await(*use);
    return copy;
  }
  refresh_host(stop);
  const AnyBuffer buffer = queue.context.handle().upload(type, host);
  copies.push_back({queue.context.enrol(weak_from_this()), buffer});
  ++transfers;
  return copies.back();
}

void UnifiedState::leave(const ContextState& context) {
  const std::scoped_lock lock(mutex);
  const auto copy =
      std::ranges::find(copies, &context, [](const Copy& one) { return state(one.buffer).context.get(); });
  if (copy == copies.end()) return;
  if (const Queue user = std::exchange(copy->user, {})) {
    for (const auto& lane : state(user).lanes()) lane->drain();
  }
  for (const auto& use : copy->earlier) use->lane->drain();
  refresh_host({});
  copies.erase(copy);
}

UnifiedArguments::UnifiedArguments(QueueState& queue, const Binding& kernel, std::span<ArgumentView> arguments,
                                   const Stop& stop) {
  const auto unified_at = [&](std::size_t index) {
    const ArgumentView& argument = arguments[index];
    return argument.kind == ArgumentView::Kind::unified ? &state(*static_cast<const AnyUnifiedBuffer*>(argument.data))
                                                        : nullptr;
  };
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    UnifiedState* unified = unified_at(index);
    if (unified == nullptr) continue;
    uses_.reserve(arguments.size());
    // One order for all threads rules out a deadlock.
    const auto place = std::ranges::lower_bound(uses_, unified, {}, &Use::unified);
    if (place == uses_.end() || place->unified != unified) uses_.insert(place, {unified});
  }
  for (Use& use : uses_) {
    use.lock = {use.unified->mutex, std::defer_lock};
    if (!stop.acquire(use.lock)) stop.check(kernel.signature.name);
    use.buffer = use.unified->current_copy(queue, stop).buffer;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      if (unified_at(index) != use.unified) continue;
      use.written = use.written || kernel.may_write(index);
      arguments[index] = view_of(use.buffer);
    }
  }
}

void UnifiedArguments::commit(const Queue& user) {
  for (const Use& use : uses_) {
    auto& copies = use.unified->copies;
    if (use.written) {
      std::erase_if(copies, [&](const auto& copy) { return copy.buffer != use.buffer; });
      use.unified->host_is_current = false;
    }
    if (user) std::ranges::find(copies, use.buffer, &UnifiedState::Copy::buffer)->user = user;
  }
}

namespace {

/// From this size on, a detour through the host's copy would take as long as the transfer itself.
constexpr std::size_t direct_bytes = 1 << 20;

void check_whole(const UnifiedState& unified, std::size_t bytes, ElementType type) {
  if (!serves(unified.type, type) && !serves(type, unified.type)) {
    refuse("the unified buffer holds {}, not {}", to_string(unified.type), to_string(type));
  }
  if (bytes != unified.host.size()) {
    refuse("the unified buffer has {} bytes, but the host memory has {}", unified.host.size(), bytes);
  }
}

}  // namespace
}  // namespace detail

using detail::state;

AnyUnifiedBuffer::AnyUnifiedBuffer(ElementType type, std::size_t count) {
  try {
    detail::Handles::assign(*this, std::make_shared<detail::UnifiedState>(type, detail::byte_size(type, count)));
  } catch (const std::bad_alloc&) {
    detail::raise(ErrorKind::out_of_memory, "the host has no room for {} elements of {}", count, to_string(type));
  }
}

ElementType AnyUnifiedBuffer::type() const { return state(*this).type; }
std::size_t AnyUnifiedBuffer::size() const { return state(*this).host.size() / type().size; }
std::uint64_t AnyUnifiedBuffer::transfers() const { return state(*this).transfers; }

void AnyUnifiedBuffer::write_bytes(std::span<const std::byte> from, ElementType type) const {
  detail::UnifiedState& unified = state(*this);
  detail::check_whole(unified, from.size(), type);
  const std::scoped_lock lock(unified.mutex);
  if (from.size() >= detail::direct_bytes && unified.copies.size() == 1) {
    // A new buffer, since launches that are still queued use the old one.
    detail::UnifiedState::Copy& copy = unified.copies.front();
    copy.buffer = copy.buffer.context().upload(unified.type, from);
    copy.earlier.clear();
    copy.user = {};
    unified.host_is_current = false;
    unified.copies_are_current = true;
    ++unified.transfers;
    return;
  }
  std::ranges::copy(from, unified.host.begin());
  unified.host_is_current = true;
  unified.copies_are_current = false;
  if (from.size() >= detail::direct_bytes) unified.copies.clear();
}

void AnyUnifiedBuffer::read_bytes(std::span<std::byte> to, ElementType type) const {
  detail::UnifiedState& unified = state(*this);
  detail::check_whole(unified, to.size(), type);
  const std::scoped_lock lock(unified.mutex);
  if (to.size() >= detail::direct_bytes && !unified.host_is_current) return unified.download(to, {});
  unified.refresh_host({});
  std::copy(unified.host.begin(), unified.host.end(), to.begin());
}

}  // namespace tenon
