// Giving the host a buffer's content: in place, through the plugin's map, or as a copy.
#include <new>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "devices/runtime.hpp"
#include "memory/region.hpp"
#include "queues/transfer.hpp"

namespace tenon {
namespace detail {
namespace {

constexpr std::align_val_t copy_alignment{128};

/// The deleter of a mapping's pointer.
class Mapping {
 public:
  Mapping(Queue queue, AnyBuffer buffer, Access access)
      : queue_(std::move(queue)), buffer_(std::move(buffer)), access_(access) {}

  void* begin() {
    Region& region = region_in(state(queue_), buffer_, "map");
    memory_ = region.pin();
    queue_.barrier().wait();
    if (region.host != nullptr || region.bytes == 0) return region.host;
    if (const tenon_map_table* table = state(queue_).context.device.extensions.map) {
      try {
        Handles::make<Event>(state(queue_).next_lane().submit({"copy", "map"}, nullptr, [&](tenon_queue* native) {
          supported(table->queue_map(native, region.memory, region.offset, region.bytes,
                                     static_cast<std::uint32_t>(access_), &mapped_));
        })).wait();
      } catch (const Error&) {
        (*this)(mapped_);
        throw;
      }
      if (mapped_ != nullptr) return mapped_;
    }
    copy_ = {operator new(region.bytes, copy_alignment), [](void* bytes) { operator delete(bytes, copy_alignment); }};
    if (access_ != Access::write) queue_.read_bytes({static_cast<std::byte*>(copy_.get()), region.bytes}, buffer_);
    return copy_.get();
  }

  void end() {
    if (std::exchange(ended_, true)) return;
    const Region& region = state(buffer_);
    if (mapped_ != nullptr) {
      // Not through the queue, which drops commands after a failure: the driver must learn of it all the same.
      QueueLease lease(*region.context, {});
      lease.queue().next_lane().submit({"copy", "unmap"}, nullptr, [&](tenon_queue* native) {
        check(region.context->device.extensions.map->queue_unmap(native, region.memory, mapped_));
      });
      lease.finish();
    } else if (copy_ && access_ != Access::read) {
      write_now(buffer_, {static_cast<std::byte*>(copy_.get()), region.bytes});
    }
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): `state` throws only for an empty handle.
  void operator()(void* /*host*/) noexcept {
    try {
      if (!buffer_.context().is_closed()) end();
    } catch (const std::exception& error) {
      state(queue_).context.device.runtime.services->log.write(TENON_LOG_ERROR, error.what());
    }
  }

 private:
  Queue queue_;
  AnyBuffer buffer_;
  Access access_;
  std::shared_ptr<void> memory_;  ///< Keeps the pointer valid if the context closes.
  std::shared_ptr<void> copy_;
  void* mapped_ = nullptr;
  bool ended_ = false;
};

}  // namespace
}  // namespace detail

HostSpan<std::byte> Queue::map_bytes(const AnyBuffer& buffer, Access access) const {
  detail::Mapping mapping(*this, buffer, access);
  void* host = mapping.begin();
  return {{host, std::move(mapping)}, buffer.size_bytes()};
}

void Queue::end_mapping(const std::shared_ptr<void>& mapping) const {
  detail::state(*this).context.keeper->check_open();
  auto* deleter = std::get_deleter<detail::Mapping>(mapping);
  if (deleter == nullptr) detail::refuse("unmap: this memory is not a mapped buffer");
  deleter->end();
}

}  // namespace tenon
