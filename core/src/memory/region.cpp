#include "memory/region.hpp"

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "devices/runtime.hpp"
#include "memory/element_types.hpp"

namespace tenon {
namespace detail {
namespace {

/// Frees all on the device that nothing needs.
void reclaim(const ContextState& context) {
  context.keeper->drain();
  for (const auto& other : context.device.runtime.contexts()) {
    if (&other->device == &context.device) other->trim();
  }
}

tenon_memory obtain(const ContextState& context, Pool& pool, Pool::Kind kind) {
  if (const auto memory = pool.reuse(kind)) return *memory;
  // A host that runs ahead of its device must not fill it with buffers that it has already dropped.
  const std::uint64_t allowance = context.device.info.memory_bytes / 8;
  if (allowance != 0 && std::cmp_greater(context.dropped_bytes->load(), allowance)) {
    context.keeper->drain();
  } else {
    context.keeper->poll();
  }
  if (const auto memory = pool.reuse(kind)) return *memory;
  try {
    return pool.allocate(kind);
  } catch (const OutOfMemory&) {
    reclaim(context);
    return pool.allocate(kind);
  }
}

struct Pinned {
  std::shared_ptr<void> host;
  tenon_memory memory = 0;
};

Pinned allocate_pinned(const ContextState& context, std::size_t bytes) {
  const auto native = context.native();
  const auto* table = context.device.extensions.pinned;
  void* host = nullptr;
  tenon_memory memory = 0;
  if (table == nullptr || !supported(table->pinned_allocate(native.get(), bytes, &host, &memory))) {
    raise(ErrorKind::unsupported, "{} has no pinned memory", context.device.info.id);
  }
  return {{host, [=](void* freed) { table->pinned_free(native.get(), freed, bytes); }}, memory};
}

}  // namespace

Region::Region(std::shared_ptr<ContextState> owner, std::size_t size, Access allowed)
    : context(std::move(owner)), bytes(size), access(allowed) {
  context->keeper->check_open();
}

Region::Region(const std::shared_ptr<Region>& parent, std::size_t start, std::size_t size)
    : context(parent->context),
      offset(parent->offset + start),
      bytes(size),
      access(parent->access),
      memory(size == 0 ? 0 : parent->memory),
      host(parent->host == nullptr ? nullptr : parent->host + start),
      whole_(parent->whole_ ? parent->whole_ : parent) {
  context->keeper->check_open();
}

Region::~Region() {
  if (pooled_bytes_ != 0) *context->dropped_bytes += static_cast<std::int64_t>(pooled_bytes_);
  if (brief_importer_) context->device.extensions.interop->memory_forget(brief_importer_.get(), memory);
}

void Region::allocate() {
  if (bytes == 0) return;
  const DeviceInfo& info = context->device.info;
  if (info.max_allocation_bytes != 0 && bytes > info.max_allocation_bytes) {
    raise(ErrorKind::out_of_memory, "cannot allocate {} bytes on {}: its largest buffer is {} bytes", bytes, info.id,
          info.max_allocation_bytes);
  }
  const std::shared_ptr<Pool> pool = context->pool();
  const Pool::Kind kind = pool->kind_for(bytes, access);
  memory = obtain(*context, *pool, kind);
  pooled_bytes_ = kind.bytes;
  resource_.hold(context->keeper, on_release([pool, kind, block = memory, dropped = context->dropped_bytes] {
                   *dropped -= static_cast<std::int64_t>(kind.bytes);
                   pool->give_back(kind, block);
                 }));
}

void Region::allocate_on_host() {
  if (bytes == 0) return;
  Pinned pinned = allocate_pinned(*context, bytes);
  if (pinned.memory == 0) {
    raise(ErrorKind::unsupported, "kernels on {} cannot reach host memory; use a device buffer and Queue::map",
          context->device.info.id);
  }
  host = static_cast<std::byte*>(pinned.host.get());
  borrow(pinned.memory, std::move(pinned.host));
}

std::shared_ptr<tenon_context> Region::import_memory(NativeHandle native) {
  const tenon_interop_table& interop = context->device.interop();
  if (bytes == 0) return nullptr;
  if (native == NativeHandle()) refuse("cannot import a null pointer as a buffer of {} bytes", bytes);
  auto parent = context->native();
  check(interop.memory_import(parent.get(), native.as<tenon_native>(), bytes, &memory));
  return parent;
}

void Region::import(NativeHandle native, std::shared_ptr<void> owner) {
  const auto parent = import_memory(native);
  if (!parent) return;
  resource_.hold(context->keeper, on_release([forget = context->device.interop().memory_forget, parent, block = memory,
                                              kept = std::move(owner)] { forget(parent.get(), block); }));
}

void Region::import_briefly(NativeHandle native) { brief_importer_ = import_memory(native); }

void Region::borrow(tenon_memory lent, std::shared_ptr<void> lender) {
  memory = lent;
  resource_.hold(context->keeper, std::move(lender));
}

tenon_memory Region::view_handle() {
  const tenon_views_table* views = context->device.extensions.views;
  if (views == nullptr) return memory + offset;
  if (const tenon_memory view = view_) return view;
  const std::scoped_lock lock(view_mutex_);
  if (view_ == 0) {
    const auto native = context->native();
    auto whole = pin();
    tenon_memory view = 0;
    check(views->view_create(native.get(), memory, offset, bytes, &view));
    resource_.hold(context->keeper, on_release([views, native, view, kept = std::move(whole)] {
                     views->view_destroy(native.get(), view);
                   }));
    view_ = view;
  }
  return view_;
}

}  // namespace detail

using detail::Handles;
using detail::Region;
using detail::state;

std::size_t AnyBuffer::size_bytes() const { return state(*this).bytes; }
Context AnyBuffer::context() const { return Handles::make<Context>(state(*this).context); }

AnyBuffer AnyBuffer::view(std::size_t offset, std::size_t count) const {
  if (offset > size() || count > size() - offset) {
    detail::refuse("a view of {} elements from element {} does not fit in a buffer of {}", count, offset, size());
  }
  return Handles::buffer(std::make_shared<Region>(Handles::shared(*this), offset * type_.size, count * type_.size),
                         type_);
}

AnyBuffer AnyBuffer::as(ElementType type) const {
  if (size_bytes() % detail::byte_size(type, 1) != 0) {
    detail::refuse("a buffer of {} bytes is not a whole number of {}", size_bytes(), to_string(type));
  }
  return Handles::buffer(Handles::shared(*this), type);
}

NativeHandle AnyBuffer::native() const {
  Region& region = state(*this);
  region.context->keeper->check_open();
  region.use(detail::every_lane);
  return region.handle();
}

AnyBuffer Context::allocate(ElementType type, std::size_t count, const BufferOptions& options) const {
  auto region = std::make_shared<Region>(Handles::shared(*this), detail::byte_size(type, count), options.access);
  if (options.placement == Placement::host) {
    region->allocate_on_host();
  } else {
    region->allocate();
  }
  return Handles::buffer(std::move(region), type);
}

AnyBuffer Context::import_buffer(ElementType type, NativeHandle memory, std::size_t count,
                                 std::shared_ptr<void> owner) const {
  auto region = std::make_shared<Region>(Handles::shared(*this), detail::byte_size(type, count), Access::read_write);
  region->import(memory, std::move(owner));
  return Handles::buffer(std::move(region), type);
}

HostSpan<std::byte> Context::allocate_pinned(ElementType type, std::size_t count) const {
  struct Claim {
    std::shared_ptr<detail::ContextState> context;
    std::shared_ptr<void> memory;  ///< Stays valid if the context closes.
    detail::Resource resource;
  };
  const std::size_t bytes = detail::byte_size(type, count);
  const auto claim = std::make_shared<Claim>();
  claim->context = Handles::shared(*this);
  claim->memory = detail::allocate_pinned(state(*this), std::max<std::size_t>(bytes, 1)).host;
  claim->resource.hold(state(*this).keeper, claim->memory, detail::every_lane);
  return {{claim, claim->memory.get()}, bytes};
}

}  // namespace tenon
