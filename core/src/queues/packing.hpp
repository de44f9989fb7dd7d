// Checking a launch's arguments against its kernel's signature, and packing them for the plugin.
#pragma once

#include <tenon/sdk/abi.h>

#include <array>
#include <span>
#include <tenon/queue.hpp>

#include "compile/program.hpp"
#include "queues/grid.hpp"

namespace tenon::detail {

/// What a tenon_launch points to. It is left uninitialized, and `pack` writes only the parts in use.
struct LaunchStorage {
  alignas(128) std::array<std::byte, TENON_MAX_ARGUMENT_BYTES> arguments;
  std::array<std::uint64_t, max_parameters> buffer_bytes;
};

/// Also tells the buffers that `lanes` use them.
tenon_launch pack(const Binding& kernel, const ContextState& context, std::uint64_t lanes, const LaunchOptions& options,
                  std::span<const ArgumentView> arguments, LaunchStorage& storage);

[[nodiscard]] inline bool is_host_memory(const ArgumentView& argument) noexcept {
  using enum ArgumentView::Kind;
  return argument.kind == host || argument.kind == host_input || argument.kind == host_zeros;
}

/// Owns a copy of a value, or of the host memory that stands for a vector or a struct.
Argument copy_as_value(const ArgumentView& argument);

[[noreturn]] void refuse_argument_count(const Binding& kernel, std::size_t count);
inline void check_argument_count(const Binding& kernel, std::size_t count) {
  if (count != kernel.signature.parameters.size()) refuse_argument_count(kernel, count);
}

/// For host memory that will become a buffer.
void check_host_argument(const Binding& kernel, std::size_t index, const ArgumentView& argument);

}  // namespace tenon::detail
