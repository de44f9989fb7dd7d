#include "primary.hpp"

#include <array>
#include <chrono>
#include <future>
#include <utility>

namespace tenon::cuda {
namespace {

/// The driver waits for the whole device when its table of streams grows, and never shrinks it.
void make_room_for_streams(CUcontext context) {
  std::array<StreamHandle, 256> streams;
  for (StreamHandle& stream : streams)
    stream = create<StreamHandle>(context, cu().create_stream, CU_STREAM_NON_BLOCKING, 0);
}

/// Launched as one block, it never makes the call.
constexpr const char* silent_printing_ptx = R"(.version 7.0
.target sm_50
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.visible .entry silent() {
  .reg .b32 %blocks;
  .reg .pred %is_alone;
  .param .b32 count;
  .param .b64 format, values;
  mov.u32 %blocks, %nctaid.x;
  setp.eq.u32 %is_alone, %blocks, 1;
  @%is_alone ret;
  st.param.b64 [format], 0;
  st.param.b64 [values], 0;
  call (count), vprintf, (format, values);
})";

}  // namespace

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
  CUdeviceptr memory = 0;
  const auto attempt = [&] {
    return pool_ == nullptr ? cu().allocate.unchecked(&memory, bytes)
                            : cu().allocate_from_pool.unchecked(&memory, bytes, pool_, pool_stream_.get());
  };
  CUresult status = attempt();
  if (status == CUDA_ERROR_OUT_OF_MEMORY && release_unused()) status = attempt();
  check(status, pool_ == nullptr ? cu().allocate.name : cu().allocate_from_pool.name);
  if (pool_ == nullptr) return memory;
  status = cu().synchronize_stream.unchecked(pool_stream_.get());
  if (status != CUDA_SUCCESS) free(memory);
  check(status, cu().synchronize_stream.name);
  return memory;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a context exists, so the driver is loaded.
void Primary::free(CUdeviceptr memory) noexcept {
  const Scope scope(context);
  if (pool_ == nullptr) {
    retire({nullptr, [memory](void*) { cu().free.unchecked(memory); }});
    release_unused();
    return;
  }
  // Synchronizing gives the memory back to the device. The host keeps what is worth reusing.
  cu().free_to_pool.unchecked(memory, pool_stream_.get());
  cu().synchronize_stream.unchecked(pool_stream_.get());
}

std::shared_ptr<void> Primary::borrow_pinned(std::size_t bytes) {
  PinnedHandle memory;
  std::unique_lock lock(unused_mutex_);
  if (const auto found = unused_pinned_.lower_bound(bytes);
      found != unused_pinned_.end() && found->first / 2 <= bytes) {
    bytes = found->first;
    memory = std::move(unused_pinned_.extract(found).mapped());
  }
  lock.unlock();
  if (!memory) {
    memory = create<PinnedHandle>(context, cu().allocate_pinned, bytes,
                                  CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  }
  return {memory.release(), [this, bytes](void* returned) {
            const std::scoped_lock returning(unused_mutex_);
            unused_pinned_.emplace(bytes, PinnedHandle(returned, {context}));
          }};
}

void Primary::retire(std::shared_ptr<void> object) {
  const std::scoped_lock lock(unused_mutex_);
  retired_.push_back(std::move(object));
}

void Primary::destroy_unused() {
  std::unique_lock lock(unused_mutex_);
  const auto pinned = std::exchange(unused_pinned_, {});
  const auto retired = std::exchange(retired_, {});
  lock.unlock();
}

bool Primary::release_unused() noexcept {
  if (const std::scoped_lock lock(unused_mutex_); unused_pinned_.empty() && retired_.empty()) return false;
  const Scope scope(context);
  bool released = false;
  const sdk::Released<tenon_error> ignored(sdk::guard([&] { released = lulls.try_now([this] { destroy_unused(); }); }));
  return released;
}

void Primary::in_lull(tenon_stop stop, const std::function<void()>& action) {
  const Scope scope(context);
  lulls.await(stop, [&] {
    destroy_unused();
    if (!std::exchange(has_stream_room_, true)) make_room_for_streams(context);
    action();
  });
}

// The first launch of any code that can print sets up the driver's buffer for that, and so waits for the whole device.
void Primary::prepare_output() {
  if (has_output) return;
  printing_module_ = create<ModuleHandle>(context, cu().load_module, silent_printing_ptx);
  const auto stream = create<StreamHandle>(context, cu().create_stream, CU_STREAM_NON_BLOCKING, 0);
  const CUlaunchConfig one_thread{1, 1, 1, 1, 1, 1, 0, stream.get()};
  cu().launch(&one_thread, cu().function.get<CUfunction>(printing_module_.get(), "silent"), nullptr, nullptr);
  cu().synchronize_stream(stream.get());
  has_output = true;
}

void Primary::outlast_all_work() {
  constexpr std::chrono::seconds longest_hold{1};
  const std::scoped_lock lock(spare_mutex_);
  if (!spare_module_) return;
  const Scope scope(context);
  std::future<void> unloading;
  lulls.await({}, [&] {
    unloading = std::async(std::launch::async, [this] { spare_module_.reset(); });
    unloading.wait_for(longest_hold);
  });
}

void Primary::stock_spare_module(const std::function<ModuleHandle()>& load) {
  const std::unique_lock lock(spare_mutex_, std::try_to_lock);
  if (lock && !spare_module_) spare_module_ = load();
}

}  // namespace tenon::cuda
