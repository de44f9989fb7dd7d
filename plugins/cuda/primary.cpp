#include "primary.hpp"

#include <tenon/sdk/waiting.hpp>
#include <vector>

namespace tenon::cuda {

Primary& Primary::of(CUdevice device) {
  struct Registry {
    std::mutex mutex;
    std::map<CUdevice, std::unique_ptr<Primary>> primaries;
  };
  static auto* const registry = new Registry;
  const std::scoped_lock lock(registry->mutex);
  auto& primary = registry->primaries[device];
  if (!primary) primary.reset(new Primary(device));
  return *primary;
}

Primary::Primary(CUdevice device) : context(cu().retain_primary.get<CUcontext>(device)) {
  if (cu().device_attribute.get<int>(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device) == 0) return;
  const Scope scope(context);
  const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
  pool_stream_ = create<StreamHandle>(context, cu().create_stream, CU_STREAM_NON_BLOCKING, 0);
  pool_ = cu().create_pool.get<CUmemoryPool>(&properties);
}

CUdeviceptr Primary::allocate(std::uint64_t bytes) {
  const Scope scope(context);
  if (pool_ == nullptr) return cu().allocate.get<CUdeviceptr>(bytes);
  const auto memory = cu().allocate_from_pool.get<CUdeviceptr>(bytes, pool_, pool_stream_.get());
  cu().synchronize_stream(pool_stream_.get());
  return memory;
}

void Primary::free(CUdeviceptr memory) noexcept {
  const Scope scope(context);
  if (pool_ == nullptr) {
    cu().free.unchecked(memory);
    return;
  }
  // Synchronizing gives the memory back to the device. The host keeps what is worth reusing.
  cu().free_to_pool.unchecked(memory, pool_stream_.get());
  cu().synchronize_stream.unchecked(pool_stream_.get());
}

std::shared_ptr<void> Primary::borrow_pinned(std::size_t bytes) {
  void* memory = nullptr;
  if (const std::scoped_lock lock(mutex_); auto spare = spare_pinned_.extract(bytes)) memory = spare.mapped();
  const Scope scope(context);
  if (memory == nullptr) cu().allocate_pinned(&memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
  return {memory, [this, bytes](void* returned) {
            const std::scoped_lock lock(mutex_);
            spare_pinned_.emplace(bytes, returned);
          }};
}

std::shared_ptr<CUstream_st> Primary::create_stream(int priority) {
  const auto destroy = [this](CUstream stream) {
    const StreamHandle owner(stream, {context});
    const std::scoped_lock lock(mutex_);
    streams_.erase(stream);
  };
  std::shared_ptr<CUstream_st> stream(
      create<StreamHandle>(context, cu().create_stream, CU_STREAM_NON_BLOCKING, priority).release(), destroy);
  const std::scoped_lock lock(mutex_);
  streams_.insert(stream.get());
  return stream;
}

void Primary::await_submitted_work(tenon_stop stop) {
  const Scope scope(context);
  std::vector<EventHandle> events;
  std::unique_lock lock(mutex_);
  for (CUstream stream : streams_) {
    CUstreamCaptureStatus capture{};
    cu().capture_status(stream, &capture);
    if (capture == CU_STREAM_CAPTURE_STATUS_NONE) events.push_back(record_event(context, stream));
  }
  lock.unlock();
  sdk::poll_until(TENON_FOREVER, 0, [&] {
    sdk::throw_if_stopped(stop, "the wait");
    std::erase_if(events, [](const EventHandle& event) {
      return cu().query_event.unchecked(event.get()) != CUDA_ERROR_NOT_READY;
    });
    return events.empty();
  });
}

EventHandle record_event(CUcontext context, CUstream stream, unsigned flags) {
  const Current current(context);
  auto event = create<EventHandle>(context, cu().create_event, flags);
  cu().record_event(event.get(), stream);
  return event;
}

}  // namespace tenon::cuda
