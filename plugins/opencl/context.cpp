#include "context.hpp"

#include <array>

#include "engine.hpp"
#include "queue.hpp"

namespace tenon::opencl {

tenon_memory Context::allocate(std::uint64_t bytes, std::uint32_t access) {
  // NVIDIA's driver takes any size, and fails only once the buffer is used.
  if (bytes > device.info().memory_bytes) fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, cl().create_buffer.name);
  cl_mem_flags flags = CL_MEM_READ_WRITE;
  if (access == TENON_ACCESS_READ) flags = CL_MEM_READ_ONLY;
  if (access == TENON_ACCESS_WRITE) flags = CL_MEM_WRITE_ONLY;
  return sdk::to_native(cl().create_buffer(get(), flags, bytes, nullptr));
}

void Context::forget_memory(tenon_memory memory) noexcept {
  const MemoryHandle released(to_buffer(memory));
  releases_.fetch_add(1);
}

tenon_memory Context::create_view(tenon_memory whole, std::uint64_t offset, std::uint64_t bytes) {
  cl_mem buffer = to_buffer(whole);
  cl_buffer_region region{offset, bytes};
  // An imported buffer may be a sub-buffer, and those do not nest.
  if (auto* const parent = query<cl_mem>(cl().memory_info, buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    region.origin += query<std::size_t>(cl().memory_info, buffer, CL_MEM_OFFSET);
    buffer = parent;
  }
  const cl_uint alignment = device.property<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (region.origin % alignment != 0) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "a view starts at byte " + std::to_string(region.origin) +
                                                 ", but kernels on " + device.info().name +
                                                 " take only views that start at a multiple of " +
                                                 std::to_string(alignment) + " bytes");
  }
  return sdk::to_native(cl().create_sub_buffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

// Drivers pin a buffer that they allocate on the host. Kernels may not use it while it is mapped.
sdk::Pinned Context::allocate_pinned(std::uint64_t bytes) {
  MemoryHandle buffer(cl().create_buffer(get(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr));
  const std::scoped_lock lock(pinned_mutex_);
  if (!pinning_queue_) pinning_queue_.reset(cl().create_queue(get(), device.id, 0));
  void* host =
      cl().map(pinning_queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
  pinned_.emplace(host, std::move(buffer));
  return {.host = host};
}

// NOLINTNEXTLINE(bugprone-exception-escape): a context exists, so the driver is loaded.
void Context::free_pinned(void* host, std::uint64_t /*bytes*/) noexcept {
  const std::scoped_lock lock(pinned_mutex_);
  const auto entry = pinned_.extract(host);
  cl().unmap.unchecked(pinning_queue_.get(), entry.mapped().get(), host, 0, nullptr, nullptr);
  cl().finish.unchecked(pinning_queue_.get());
}

std::unique_ptr<sdk::Queue> Context::create_queue(std::uint32_t flags) {
  const cl_command_queue_properties timing = (flags & TENON_QUEUE_TIMED) != 0 ? CL_QUEUE_PROFILING_ENABLE : 0;
  if ((flags & (TENON_QUEUE_HIGH_PRIORITY | TENON_QUEUE_LOW_PRIORITY)) == 0 ||
      !device.supports("cl_khr_priority_hints") || !device.is_at_least("2.0")) {
    return std::make_unique<Queue>(*this, QueueHandle(cl().create_queue(get(), device.id, timing)));
  }
  const cl_queue_properties priority =
      (flags & TENON_QUEUE_HIGH_PRIORITY) != 0 ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR;
  const std::array<cl_queue_properties, 5> properties{CL_QUEUE_PROPERTIES, timing, CL_QUEUE_PRIORITY_KHR, priority, 0};
  return std::make_unique<Queue>(*this,
                                 QueueHandle(cl().create_queue_with_properties(get(), device.id, properties.data())));
}

std::unique_ptr<sdk::Program> Context::build(const sdk::Source& source, tenon_stop stop) {
  return std::make_unique<Program>(*this, source, stop);
}

void Context::expect_own(cl_context owner, const char* what) const {
  if (owner != get()) {
    throw sdk::Error(TENON_INVALID_ARGUMENT,
                     std::string("the ") + what + " belongs to another cl_context; import that context first");
  }
}

std::unique_ptr<sdk::Queue> Context::import_queue(tenon_native native, std::uint32_t flags) {
  auto* const queue = sdk::from_native<cl_command_queue>(native);
  expect_own(query<cl_context>(cl().queue_info, queue, CL_QUEUE_CONTEXT), "cl_command_queue");
  if (query<cl_device_id>(cl().queue_info, queue, CL_QUEUE_DEVICE) != device.id) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the cl_command_queue belongs to another device");
  }
  const auto properties = query<cl_command_queue_properties>(cl().queue_info, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the cl_command_queue runs out of order; import an in-order queue");
  }
  if ((flags & TENON_QUEUE_TIMED) != 0 && (properties & CL_QUEUE_PROFILING_ENABLE) == 0) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "profiling needs a cl_command_queue made with CL_QUEUE_PROFILING_ENABLE");
  }
  cl().retain_queue(queue);
  return std::make_unique<Queue>(*this, QueueHandle(queue));
}

std::unique_ptr<sdk::Fence> Context::import_fence(tenon_native native) {
  auto* const event = sdk::from_native<cl_event>(native);
  expect_own(query<cl_context>(cl().event_info, event, CL_EVENT_CONTEXT), "cl_event");
  if (auto* const queue = query<cl_command_queue>(cl().event_info, event, CL_EVENT_COMMAND_QUEUE)) cl().flush(queue);
  cl().retain_event(event);
  return std::make_unique<Fence>(*this, EventHandle(event));
}

tenon_memory Context::import_memory(tenon_native native, std::uint64_t bytes) {
  cl_mem buffer = to_buffer(native);
  expect_own(query<cl_context>(cl().memory_info, buffer, CL_MEM_CONTEXT), "cl_mem");
  if (query<cl_mem_object_type>(cl().memory_info, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the cl_mem is not a buffer");
  }
  if (const auto size = query<std::size_t>(cl().memory_info, buffer, CL_MEM_SIZE); size < bytes) {
    throw sdk::Error(TENON_INVALID_ARGUMENT,
                     "the cl_mem holds " + std::to_string(size) + " bytes, not " + std::to_string(bytes));
  }
  cl().retain_memory(buffer);
  return native;
}

void Context::check_outcome(cl_int status) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) fail(status, "a command");
  if (status >= 0) return;
  cl_int none = CL_SUCCESS;
  first_fault_.compare_exchange_strong(none, status);
  throw sdk::Error(TENON_DEVICE_LOST, "device lost: a command failed with " + status_name(first_fault_));
}

void Context::check_submission(cl_int status, const char* function) {
  if (status == CL_SUCCESS) return;
  check_outcome(first_fault_);
  fail(status, function);
}

}  // namespace tenon::opencl
