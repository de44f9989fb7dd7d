// Tables for Tenon's own extensions, made from members of a plugin's classes. Return one from Device::extension:
//
//   if (name == TENON_EXTENSION_TIMING) return &sdk::timing_table<MyFence>;
#pragma once

#include <tenon/sdk/abi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <tenon/sdk/contracts.hpp>
#include <tenon/sdk/error.hpp>
#include <vector>

namespace tenon::sdk {

/// Needs `tenon_memory create_view(whole, offset, bytes)` and `void destroy_view(view) noexcept`.
template <class MyContext>
inline constexpr tenon_views_table views_table{
    .struct_size = sizeof(tenon_views_table),
    .view_create =
        [](tenon_context* context, tenon_memory whole, std::uint64_t offset, std::uint64_t bytes, tenon_memory* view) {
          return guard([&] { *view = static_cast<MyContext*>(context)->create_view(whole, offset, bytes); });
        },
    .view_destroy = [](tenon_context* context,
                       tenon_memory view) { static_cast<MyContext*>(context)->destroy_view(view); }};

/// Needs `std::uint64_t free_bytes()`.
template <class MyDevice>
inline constexpr tenon_memory_status_table memory_status_table{
    .struct_size = sizeof(tenon_memory_status_table), .free_bytes = [](tenon_device* device, std::uint64_t* bytes) {
      return guard([&] { *bytes = static_cast<MyDevice*>(device)->free_bytes(); });
    }};

/// Needs `std::uint64_t nanoseconds_since(MyFence& earlier)`.
template <class MyFence>
inline constexpr tenon_timing_table timing_table{
    .struct_size = sizeof(tenon_timing_table),
    .elapsed_ns = [](tenon_fence* earlier, tenon_fence* later, std::uint64_t* nanoseconds) {
      return guard(
          [&] { *nanoseconds = static_cast<MyFence*>(later)->nanoseconds_since(*static_cast<MyFence*>(earlier)); });
    }};

/// Needs `void fill(to, offset, bytes, tenon_bytes pattern)`.
template <class MyQueue>
inline constexpr tenon_fill_table fill_table{
    .struct_size = sizeof(tenon_fill_table),
    .queue_fill = [](tenon_queue* queue, tenon_memory to, std::uint64_t offset, std::uint64_t bytes,
                     tenon_bytes pattern) {
      return guard([&] { static_cast<MyQueue*>(queue)->fill(to, offset, bytes, pattern); });
    }};

/// Needs `void copy_pitched(const tenon_pitched_copy&)`.
template <class MyQueue>
inline constexpr tenon_pitched_table pitched_table{
    .struct_size = sizeof(tenon_pitched_table),
    .queue_copy_pitched = [](tenon_queue* queue, const tenon_pitched_copy* copy) {
      return guard([&] { static_cast<MyQueue*>(queue)->copy_pitched(*copy); });
    }};

/// Needs `void copy_peer(to, to_offset, MyContext& from_context, from, from_offset, bytes)` in the queue.
template <class MyContext, class MyQueue>
inline constexpr tenon_peer_table peer_table{
    .struct_size = sizeof(tenon_peer_table),
    .queue_copy_peer = [](tenon_queue* queue, tenon_memory to, std::uint64_t to_offset, tenon_context* from_context,
                          tenon_memory from, std::uint64_t from_offset, std::uint64_t bytes) {
      auto& source = *static_cast<MyContext*>(from_context);
      return guard([&] { static_cast<MyQueue*>(queue)->copy_peer(to, to_offset, source, from, from_offset, bytes); });
    }};

/// See tenon_pinned_table.
struct Pinned {
  void* host = nullptr;
  tenon_memory memory = 0;
};

/// Needs `Pinned allocate_pinned(bytes)` and `void free_pinned(host, bytes) noexcept`.
/// A context that keeps some for reuse adds `void trim_pinned() noexcept`.
template <class MyContext>
inline constexpr tenon_pinned_table pinned_table{
    .struct_size = sizeof(tenon_pinned_table),
    .pinned_allocate =
        [](tenon_context* context, std::uint64_t bytes, void** host, tenon_memory* memory) {
          return guard([&] {
            const Pinned pinned = static_cast<MyContext*>(context)->allocate_pinned(bytes);
            *host = pinned.host;
            *memory = pinned.memory;
          });
        },
    .pinned_free = [](tenon_context* context, void* host,
                      std::uint64_t bytes) { static_cast<MyContext*>(context)->free_pinned(host, bytes); },
    .pinned_trim =
        []([[maybe_unused]] tenon_context* context) {
          if constexpr (requires(MyContext& mine) { mine.trim_pinned(); })
            static_cast<MyContext*>(context)->trim_pinned();
        }};

/// Needs `void* map(memory, offset, bytes, access)` and `void unmap(memory, host)`.
template <class MyQueue>
inline constexpr tenon_map_table map_table{
    .struct_size = sizeof(tenon_map_table),
    .queue_map =
        [](tenon_queue* queue, tenon_memory memory, std::uint64_t offset, std::uint64_t bytes, std::uint32_t access,
           void** host) {
          return guard([&] { *host = static_cast<MyQueue*>(queue)->map(memory, offset, bytes, access); });
        },
    .queue_unmap = [](tenon_queue* queue, tenon_memory memory,
                      void* host) { return guard([&] { static_cast<MyQueue*>(queue)->unmap(memory, host); }); }};

/// Needs a graph, derived from Object<tenon_graph>, with the constructor `(MyContext&, std::span<const
/// tenon_command>)`, `void update(index, const tenon_command&)` and `void replay(MyQueue&)`.
template <class MyContext, class MyQueue, class MyGraph>
inline constexpr tenon_graphs_table graphs_table{
    .struct_size = sizeof(tenon_graphs_table),
    .graph_create =
        [](tenon_context* context, const tenon_command* const* commands, std::size_t count, tenon_graph** graph) {
          return guard([&] {
            std::vector<tenon_command> list;
            list.reserve(count);
            for (const tenon_command* command : std::span(commands, count)) list.push_back(read_struct(*command));
            *graph = std::make_unique<MyGraph>(*static_cast<MyContext*>(context), list).release();
          });
        },
    .graph_destroy = [](tenon_graph* graph) { delete static_cast<MyGraph*>(graph); },
    .graph_update =
        [](tenon_graph* graph, std::size_t index, const tenon_command* command) {
          return guard([&] { static_cast<MyGraph*>(graph)->update(index, read_struct(*command)); });
        },
    .queue_replay =
        [](tenon_queue* queue, tenon_graph* graph) {
          return guard([&] { static_cast<MyGraph*>(graph)->replay(*static_cast<MyQueue*>(queue)); });
        }};

/// A driver's pointer-like handle as a tenon_native or a tenon_memory, and back.
template <class Handle>
tenon_native to_native(Handle handle) noexcept {
  return reinterpret_cast<std::uintptr_t>(handle);
}
template <class Handle>
Handle from_native(tenon_native native) noexcept {
  return reinterpret_cast<Handle>(static_cast<std::uintptr_t>(native));
}

/// Needs `tenon_native native() noexcept` in all four classes, `import_context(native)` in the device, and in the
/// context `import_queue(native, flags)`, `import_fence(native)`, `tenon_memory import_memory(native, bytes)`,
/// `void forget_memory(memory) noexcept` and `void make_current()`. Objects are returned as std::unique_ptr.
template <class MyDevice, class MyContext, class MyQueue, class MyFence>
inline constexpr tenon_interop_table interop_table{
    .struct_size = sizeof(tenon_interop_table),
    .device_export = [](tenon_device* device) { return static_cast<MyDevice*>(device)->native(); },
    .context_export = [](tenon_context* context) { return static_cast<MyContext*>(context)->native(); },
    .queue_export = [](tenon_queue* queue) { return static_cast<MyQueue*>(queue)->native(); },
    .fence_export = [](tenon_fence* fence) { return static_cast<MyFence*>(fence)->native(); },
    .context_import =
        [](tenon_device* device, tenon_native native, tenon_context** context) {
          return guard([&] { *context = static_cast<MyDevice*>(device)->import_context(native).release(); });
        },
    .queue_import =
        [](tenon_context* context, tenon_native native, std::uint32_t flags, tenon_queue** queue) {
          return guard([&] { *queue = static_cast<MyContext*>(context)->import_queue(native, flags).release(); });
        },
    .fence_import =
        [](tenon_context* context, tenon_native native, tenon_fence** fence) {
          return guard([&] { *fence = static_cast<MyContext*>(context)->import_fence(native).release(); });
        },
    .memory_import =
        [](tenon_context* context, tenon_native native, std::uint64_t bytes, tenon_memory* memory) {
          return guard([&] { *memory = static_cast<MyContext*>(context)->import_memory(native, bytes); });
        },
    .memory_forget = [](tenon_context* context,
                        tenon_memory memory) { static_cast<MyContext*>(context)->forget_memory(memory); },
    .make_current =
        [](tenon_context* context) { return guard([&] { static_cast<MyContext*>(context)->make_current(); }); }};

/// Needs `std::uint64_t large_local_bytes() noexcept` in the device, `std::uint64_t allow_large_local()` in the kernel.
template <class MyDevice, class MyKernel>
inline constexpr tenon_large_local_table large_local_table{
    .struct_size = sizeof(tenon_large_local_table),
    .device_limit = [](tenon_device* device) { return static_cast<MyDevice*>(device)->large_local_bytes(); },
    .kernel_allow =
        [](tenon_kernel* kernel, std::uint64_t* max_launch_local_bytes) {
          return guard([&] { *max_launch_local_bytes = static_cast<MyKernel*>(kernel)->allow_large_local(); });
        }};

/// See tenon_variables_table.
struct Variable {
  tenon_memory memory = 0;
  std::uint64_t bytes = 0;
};

/// Needs `Variable find_variable(const std::string& name)`.
template <class MyProgram>
inline constexpr tenon_variables_table variables_table{
    .struct_size = sizeof(tenon_variables_table),
    .variable_find = [](tenon_program* program, const char* name, tenon_memory* memory, std::uint64_t* bytes) {
      return guard([&] {
        const Variable variable = static_cast<MyProgram*>(program)->find_variable(name);
        *memory = variable.memory;
        *bytes = variable.bytes;
      });
    }};

}  // namespace tenon::sdk
