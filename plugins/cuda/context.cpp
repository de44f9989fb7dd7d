#include "context.hpp"

#include "engine.hpp"
#include "queue.hpp"

namespace tenon::cuda {

std::unique_ptr<sdk::Queue> Context::create_queue(std::uint32_t flags) {
  const Scope scope(get());
  int least = 0;
  int greatest = 0;
  cu().priority_range(&least, &greatest);
  int priority = 0;
  if ((flags & TENON_QUEUE_HIGH_PRIORITY) != 0) priority = greatest;
  if ((flags & TENON_QUEUE_LOW_PRIORITY) != 0) priority = least;
  return std::make_unique<Queue>(
      *this, create<StreamHandle>(get(), cu().create_stream, CU_STREAM_NON_BLOCKING, priority), flags);
}

std::unique_ptr<sdk::Program> Context::build(const sdk::Source& source, tenon_stop stop) {
  return std::make_unique<Program>(*this, source, stop);
}

sdk::Pinned Context::allocate_pinned(std::uint64_t bytes) {
  const Scope scope(get());
  const std::shared_ptr<void> host = primary.borrow_pinned(bytes);
  const auto memory = cu().pinned_address.get<CUdeviceptr>(host.get(), 0U);
  const std::scoped_lock lock(pinned_mutex_);
  pinned_.emplace(host.get(), host);
  return {host.get(), memory};
}

void Context::free_pinned(void* host, std::uint64_t /*bytes*/) noexcept {
  std::unique_lock lock(pinned_mutex_);
  pinned_.erase(host);
  lock.unlock();
  primary.release_unused();
}

std::unique_ptr<sdk::Queue> Context::import_queue(tenon_native native, std::uint32_t flags) {
  auto* const stream = sdk::from_native<CUstream>(native);
  if (stream == CU_STREAM_PER_THREAD) {
    throw sdk::Error(TENON_INVALID_ARGUMENT,
                     "the per-thread default stream cannot be a queue, which any thread may use");
  }
  const Scope scope(get());
  CUcontext owner = nullptr;
  cu().stream_context(stream, &owner);
  if (owner != get()) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the stream does not belong to the primary context of CUDA device " +
                                                 std::to_string(device.ordinal));
  }
  return std::make_unique<Queue>(*this, stream, flags);
}

std::unique_ptr<sdk::Fence> Context::import_fence(tenon_native native) const {
  auto fence = std::make_unique<Fence>(primary, sdk::from_native<CUevent>(native));
  fence->wait(0);  // Refuses what is no event.
  return fence;
}

tenon_memory Context::import_memory(tenon_native native, std::uint64_t bytes) const {
  const Scope scope(get());
  const Allocation allocation(native);
  if (allocation.type == 0)
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the pointer is not to memory that CUDA has allocated or registered");
  if (allocation.type == CU_MEMORYTYPE_DEVICE && allocation.managed == 0 && allocation.ordinal != device.ordinal) {
    throw sdk::Error(TENON_INVALID_ARGUMENT,
                     "the pointer is to memory of CUDA device " + std::to_string(allocation.ordinal));
  }
  if (const std::uint64_t left = allocation.bytes_after(native); left < bytes) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the pointer's allocation holds " + std::to_string(left) +
                                                 " bytes from there on, not " + std::to_string(bytes));
  }
  return native;
}

}  // namespace tenon::cuda
