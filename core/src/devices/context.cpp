#include "devices/context.hpp"

#include "base/handles.hpp"
#include "devices/runtime.hpp"
#include "memory/element_types.hpp"
#include "memory/unified.hpp"
#include "queues/transfer.hpp"

namespace tenon {
namespace detail {
namespace {

std::atomic<std::uint64_t> contexts_made = 0;

/// An event that owns the queue which was made for it.
Event event_of(const Queue& queue) {
  const auto both = std::make_shared<std::pair<Queue, std::shared_ptr<Ticket>>>(queue, state(queue).barrier());
  return Handles::make<Event>(std::shared_ptr<Ticket>(both, both->second.get()));
}

}  // namespace

Context ContextState::create(const Device& device, std::optional<NativeHandle> imported) {
  // After fork() the threads that destruction would wait for do not exist.
  const std::shared_ptr<ContextState> context(new ContextState(device, imported), [](ContextState* self) {
    if (!self->keeper->forked()) delete self;
  });
  context->device.runtime.add_context(context);
  return context->handle();
}

ContextState::ContextState(const Device& owner, std::optional<NativeHandle> imported)
    : device_handle(owner), device(state(owner)), id(++contexts_made), trace(device.runtime.trace()) {
  auto backend = device.backend.pin();
  const auto handlers = platform::preserve_signal_handlers();
  tenon_context* created = nullptr;
  check(imported ? device.interop().context_import(device.native, imported->as<tenon_native>(), &created)
                 : device.tables.context.context_create(device.native, &created));
  const auto native = own(created, device.tables.context.context_destroy, std::move(backend));
  const auto limit = device.runtime.services->configuration.number("backends." + device.info.backend + ".pool_limit");
  native_.hold(keeper, native);
  pool_.hold(keeper, std::make_shared<Pool>(device, native, limit));
}

Context ContextState::handle() { return Handles::make<Context>(shared_from_this()); }

std::shared_ptr<tenon_context> ContextState::native() const {
  return std::static_pointer_cast<tenon_context>(native_.pin());
}
std::shared_ptr<Pool> ContextState::pool() const { return std::static_pointer_cast<Pool>(pool_.pin()); }

std::shared_ptr<Lane> ContextState::open_lane(Resource& claim, const QueueOptions& options, const LaneOrigin& origin) {
  const auto parent = native();
  const bool can_time = device.extensions.timing != nullptr;
  if (options.profiling && !can_time) raise(ErrorKind::unsupported, "{} cannot time commands", device.info.id);
  const bool timed = options.profiling || (trace && can_time);
  keeper->poll();

  std::uint32_t flags = timed ? TENON_QUEUE_TIMED : 0;
  if (options.priority == Priority::high) flags |= TENON_QUEUE_HIGH_PRIORITY;
  if (options.priority == Priority::low) flags |= TENON_QUEUE_LOW_PRIORITY;
  tenon_queue* created = nullptr;
  check(origin.imported
            ? device.interop().queue_import(parent.get(), origin.imported->as<tenon_native>(), flags, &created)
            : device.tables.context.queue_create(parent.get(), flags, &created));
  auto queue = own(created, device.tables.context.queue_destroy, on_release([parent, kept = origin.owner] {}));

  const std::uint64_t number = lanes_opened_++;
  const std::uint64_t track =
      trace ? trace->add_track(std::format("{} context {} queue {}", device.info.id, id, number)) : 0;
  const auto depth = static_cast<std::uint64_t>(device.runtime.services->configuration.number("queue.depth"));
  auto lane = std::make_shared<Lane>(
      device, std::move(queue),
      Lane::Setup{weak_from_this(), id, std::uint64_t{1} << (number % 64), depth, timed, origin.leased, trace, track});
  claim.hold(keeper, on_release([lane] { lane->close(); }));
  keeper->add(lane);
  return lane;
}

std::vector<std::shared_ptr<Lane>> ContextState::open_lanes() const {
  keeper->check_open();
  auto lanes = keeper->lanes();
  std::erase_if(lanes, [](const auto& lane) { return lane->closed(); });
  return lanes;
}

QueueState& ContextState::default_queue() {
  keeper->check_open();
  if (QueueState* existing = default_queue_view_) return *existing;
  const std::scoped_lock lock(making_default_queue_);
  if (!default_queue_) default_queue_ = std::make_unique<QueueState>(*this, QueueOptions());
  default_queue_view_ = default_queue_.get();
  return *default_queue_;
}

void ContextState::await(const Event& event) {
  if (state(event).lane->setup().context_id != id) return event.wait();
  std::unique_lock lock(mutex_);
  std::erase_if(barrier_, is_over);
  // Not the event's own pointer, which may own this context.
  barrier_.push_back(state(event).shared_from_this());
  lock.unlock();
  for (const auto& lane : open_lanes()) {
    if (!lane->setup().leased) lane->await(state(event));
  }
}

void ContextState::join_barrier(Lane& lane) {
  std::unique_lock lock(mutex_);
  std::erase_if(barrier_, is_over);
  const auto tickets = barrier_;
  lock.unlock();
  for (const auto& ticket : tickets) lane.await(*ticket);
}

std::shared_ptr<void> ContextState::enrol(std::weak_ptr<UnifiedState> unified) {
  const std::scoped_lock lock(mutex_);
  if (!takes_unified_) refuse("the context is closed");
  return on_release([self = shared_from_this(), place = unified_.insert(unified_.end(), std::move(unified))] {
    if (self->keeper->forked()) return;
    const std::scoped_lock leaving(self->mutex_);
    self->unified_.erase(place);
  });
}

void ContextState::trim() const {
  if (keeper->closed()) return;
  keeper->poll();
  pool()->trim();
  if (const auto* pinned = device.extensions.pinned) pinned->pinned_trim(native().get());
}

void ContextState::close() {
  if (keeper->forked()) return;
  const std::scoped_lock one_at_a_time(closing_);
  std::unique_lock lock(mutex_);
  takes_unified_ = false;
  const auto enrolled = unified_;
  lock.unlock();
  for (const auto& weak : enrolled) {
    try {
      if (const auto unified = weak.lock()) unified->leave(*this);
    } catch (const Error& error) {
      device.runtime.services->log.write(TENON_LOG_ERROR, std::format("a unified buffer is lost: {}", error.what()));
    }
  }
  keeper->close();
}

}  // namespace detail

using detail::Handles;
using detail::state;

std::uint64_t Context::id() const { return state(*this).id; }
Device Context::device() const { return state(*this).device_handle; }

Queue Context::default_queue() const {
  return Handles::make<Queue>(
      std::shared_ptr<detail::QueueState>(Handles::shared(*this), &state(*this).default_queue()));
}

Queue Context::create_queue(const QueueOptions& options) const { return detail::QueueState::create(*this, options); }

Queue Context::import_queue(NativeHandle queue, std::shared_ptr<void> owner) const {
  return detail::QueueState::create(*this, {}, {queue, std::move(owner)});
}

Event Context::import_event(NativeHandle event) const {
  detail::ContextState& context = state(*this);
  const auto native = context.native();
  tenon_fence* fence = nullptr;
  detail::check(context.device.interop().fence_import(native.get(), event.as<tenon_native>(), &fence));
  const auto imported = detail::own(fence, context.device.tables.context.fence_destroy, native);
  const Queue waiter = create_queue();
  state(waiter).next_lane().await(imported);
  return detail::event_of(waiter);
}

AnyBuffer Context::upload(ElementType type, std::span<const std::byte> values, const BufferOptions& options) const {
  const AnyBuffer buffer = allocate({}, values.size(), options).as(type);
  detail::write_now(buffer, values);
  return buffer;
}

MemoryUsage Context::memory_usage() const {
  const auto pool = state(*this).pool();
  state(*this).keeper->poll();
  return pool->usage();
}

void Context::trim() const {
  state(*this).keeper->check_open();
  state(*this).trim();
}

Event Context::record() const {
  std::vector<std::shared_ptr<detail::Ticket>> tickets;
  for (const auto& lane : state(*this).open_lanes()) {
    if (!lane->setup().leased) tickets.push_back(lane->mark());
  }
  const Queue joiner = create_queue();
  for (const auto& ticket : tickets) state(joiner).await(*ticket);
  return detail::event_of(joiner);
}

void Context::await(const Event& event) const {
  state(*this).keeper->check_open();
  state(*this).await(event);
}

void Context::synchronize(const std::stop_token& stop) const { detail::finish_all(state(*this).open_lanes(), {stop}); }

std::future<void> Context::synchronize_async(std::stop_token stop) const {
  return std::async(std::launch::async, [context = *this, token = std::move(stop)] { context.synchronize(token); });
}

void Context::make_current() const {
  const auto native = state(*this).native();
  if (const auto* interop = state(*this).device.extensions.interop)
    detail::supported(interop->make_current(native.get()));
  detail::platform::current_context() = Handles::shared(*this);
}

Context Context::current() { return Handles::make<Context>(detail::platform::current_context().lock()); }

void Context::clear_current() { detail::platform::current_context().reset(); }

void Context::close() const { state(*this).close(); }
bool Context::is_closed() const { return state(*this).keeper->closed(); }

NativeHandle Context::native() const {
  return state(*this).device.interop().context_export(state(*this).native().get());
}
NativeHandle Context::plugin_handle() const { return state(*this).native().get(); }

}  // namespace tenon
