// Makes the ABI's tables from the classes in contracts.hpp. One source file of a plugin ends in
//
//   TENON_PLUGIN(open_devices)
//
// where `sdk::Devices open_devices(sdk::Host)` starts the driver.
#pragma once

#include <tenon/sdk/abi.h>

#include <cstdint>
#include <tenon/sdk/contracts.hpp>
#include <tenon/sdk/error.hpp>

namespace tenon::sdk::detail {

struct Backend : tenon_backend {
  Devices devices;
};

inline Backend& self(tenon_backend* handle) { return *static_cast<Backend*>(handle); }
inline Device& self(tenon_device* handle) { return *static_cast<Device*>(handle); }
inline Context& self(tenon_context* handle) { return *static_cast<Context*>(handle); }
inline Queue& self(tenon_queue* handle) { return *static_cast<Queue*>(handle); }
inline Fence& self(tenon_fence* handle) { return *static_cast<Fence*>(handle); }
inline Program& self(tenon_program* handle) { return *static_cast<Program*>(handle); }
inline Kernel& self(tenon_kernel* handle) { return *static_cast<Kernel*>(handle); }

template <class Handle>
void destroy(Handle* handle) noexcept {
  delete &self(handle);
}

/// An ABI function that passes its arguments to a member as they are.
template <auto Member, class Handle, class... Arguments>
tenon_error* forward(Handle* handle, Arguments... arguments) noexcept {
  return guard([&] { (self(handle).*Member)(arguments...); });
}

template <Devices (*Open)(Host)>
inline constexpr tenon_device_table device_table{
    .struct_size = sizeof(tenon_device_table),
    .backend_open =
        [](const tenon_host* host, tenon_backend** backend) {
          return guard([&] { *backend = new Backend{{}, Open(Host(host))}; });
        },
    .backend_close = destroy,
    .device_at = [](tenon_backend* backend, std::size_t index) -> tenon_device* {
      const Devices& devices = self(backend).devices;
      return index < devices.size() ? devices[index].get() : nullptr;
    },
    .device_info = [](tenon_device* device) { return &self(device).info(); },
    .device_extension = [](tenon_device* device, const char* name) { return self(device).extension(name); }};

inline constexpr tenon_context_table context_table{
    .struct_size = sizeof(tenon_context_table),
    .context_create =
        [](tenon_device* device, tenon_context** context) {
          return guard([&] { *context = self(device).create_context().release(); });
        },
    .context_destroy = destroy,
    .memory_allocate =
        [](tenon_context* context, std::uint64_t bytes, std::uint32_t access, tenon_memory* memory) {
          return guard([&] { *memory = self(context).allocate(bytes, access); });
        },
    .memory_free = [](tenon_context* context, tenon_memory memory,
                      std::uint64_t bytes) { self(context).free(memory, bytes); },
    .queue_create =
        [](tenon_context* context, std::uint32_t flags, tenon_queue** queue) {
          return guard([&] { *queue = self(context).create_queue(flags).release(); });
        },
    .queue_destroy = destroy,
    .queue_write = forward<&Queue::write>,
    .queue_read = forward<&Queue::read>,
    .queue_copy = forward<&Queue::copy>,
    .queue_mark = [](tenon_queue* queue,
                     tenon_fence** fence) { return guard([&] { *fence = self(queue).mark().release(); }); },
    .queue_await = [](tenon_queue* queue,
                      tenon_fence* fence) { return guard([&] { self(queue).await(self(fence)); }); },
    .queue_finish = forward<&Queue::finish>,
    .queue_resume = forward<&Queue::resume>,
    .fence_wait =
        [](tenon_fence* fence, std::uint64_t timeout_ns, std::uint32_t* reached) {
          return guard([&] { *reached = self(fence).wait(timeout_ns) ? 1 : 0; });
        },
    .fence_destroy = destroy};

inline tenon_error* build_program(tenon_context* context, const tenon_source* source, tenon_stop stop,
                                  tenon_program** program, tenon_artifact** description) noexcept {
  return guard([&] {
    auto built = self(context).build(sdk::from_abi(*source), stop);
    *description = give({.log = built->log, .kernels = built->kernels});
    *program = built.release();
  });
}

inline tenon_error* create_kernel(tenon_program* program, std::size_t index, tenon_stop stop, tenon_kernel** kernel,
                                  const tenon_kernel_info** info) noexcept {
  return guard([&] {
    auto created = self(program).create_kernel(index, stop);
    *info = &created->info;
    *kernel = created.release();
  });
}

inline constexpr tenon_engine_table engine_table{
    .struct_size = sizeof(tenon_engine_table),
    .program_build = build_program,
    .program_destroy = destroy,
    .kernel_create = create_kernel,
    .kernel_destroy = destroy,
    .queue_launch = [](tenon_queue* queue, const tenon_launch* launch) {
      return guard([&] { self(queue).launch(self(launch->kernel), *launch); });
    }};

}  // namespace tenon::sdk::detail

namespace tenon::sdk {

/// A backend that is linked into an application passes these to Engine::register_backend.
template <Devices (*Open)(Host)>
inline constexpr tenon_plugin plugin_tables{sizeof(tenon_plugin),        TENON_ABI_MAJOR,        TENON_ABI_MINOR,
                                            &detail::device_table<Open>, &detail::context_table, &detail::engine_table};

}  // namespace tenon::sdk

#define TENON_PLUGIN(open_devices)                                                            \
  extern "C" TENON_PLUGIN_EXPORT const tenon_plugin* tenon_plugin_entry(uint32_t, uint32_t) { \
    return &::tenon::sdk::plugin_tables<open_devices>;                                        \
  }
