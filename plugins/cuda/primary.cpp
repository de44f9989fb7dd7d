#include "primary.hpp"

#include <map>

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

std::shared_ptr<void> Primary::borrow_stage() {
  void* stage = nullptr;
  if (const std::scoped_lock lock(stages_mutex_); !spare_stages_.empty()) {
    stage = spare_stages_.back();
    spare_stages_.pop_back();
  }
  const Scope scope(context);
  if (stage == nullptr) cu().allocate_pinned(&stage, stage_bytes, 0U);
  return {stage, [this](void* returned) {
            const std::scoped_lock lock(stages_mutex_);
            spare_stages_.push_back(returned);
          }};
}

}  // namespace tenon::cuda
