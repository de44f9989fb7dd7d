#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "device.hpp"

namespace tenon::opencl {

inline cl_mem to_buffer(tenon_memory memory) noexcept { return sdk::from_native<cl_mem>(memory); }

class Context final : public sdk::Context {
 public:
  Context(Device& its_device, ContextHandle handle) : device(its_device), handle_(std::move(handle)) {}

  tenon_memory allocate(std::uint64_t bytes, std::uint32_t access) override;
  void free(tenon_memory memory, std::uint64_t /*bytes*/) noexcept override { forget_memory(memory); }
  std::unique_ptr<sdk::Queue> create_queue(std::uint32_t flags) override;
  std::unique_ptr<sdk::Program> build(const sdk::Source& source, tenon_stop stop) override;

  tenon_memory create_view(tenon_memory whole, std::uint64_t offset, std::uint64_t bytes);
  void destroy_view(tenon_memory view) noexcept { forget_memory(view); }
  sdk::Pinned allocate_pinned(std::uint64_t bytes);
  void free_pinned(void* host, std::uint64_t bytes) noexcept;

  std::unique_ptr<sdk::Queue> import_queue(tenon_native native, std::uint32_t flags);
  std::unique_ptr<sdk::Fence> import_fence(tenon_native native);
  tenon_memory import_memory(tenon_native native, std::uint64_t bytes);
  void forget_memory(tenon_memory memory) noexcept;
  /// OpenCL has no current context.
  void make_current() const noexcept {}
  [[nodiscard]] tenon_native native() const noexcept { return sdk::to_native(get()); }

  [[nodiscard]] cl_context get() const noexcept { return handle_.get(); }
  /// Changes with each release of a buffer, after which an equal cl_mem may be another buffer.
  [[nodiscard]] std::uint64_t releases() const noexcept { return releases_.load(std::memory_order_relaxed); }

  /// Checks the outcome of commands that have run. Drivers name a fault in many ways, and differently each time, so
  /// all but a lack of memory is reported as the first one.
  void check_outcome(cl_int status);
  /// Checks a submission, which fails with any status once the device is lost.
  void check_submission(cl_int status, const char* function);

  Device& device;

 private:
  void expect_own(cl_context owner, const char* what) const;

  ContextHandle handle_;
  std::atomic<std::uint64_t> releases_ = 0;
  std::atomic<cl_int> first_fault_ = CL_SUCCESS;

  std::mutex pinned_mutex_;
  QueueHandle pinning_queue_;
  std::map<void*, MemoryHandle> pinned_;
};

}  // namespace tenon::opencl
