// Tables for Tenon's own extensions, made from members of a plugin's classes. Return one from Device::extension:
//
//   if (name == TENON_EXTENSION_TIMING) return &sdk::timing_table<MyFence>;
#pragma once

#include <tenon/sdk/abi.h>

#include <cstdint>
#include <tenon/sdk/contracts.hpp>
#include <tenon/sdk/error.hpp>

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

}  // namespace tenon::sdk
