// Signatures for a kernel format of the plugin's own, and reading and keeping a launch's arguments.
#pragma once

#include <tenon/sdk/abi.h>

#include <bit>
#include <cstring>
#include <string>
#include <tenon/sdk/artifact.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tenon::sdk {
namespace detail {

template <class Number>
Parameter describe_number(tenon_parameter_kind kind, std::string name) {
  static_assert(std::is_arithmetic_v<Number> && !std::is_same_v<Number, bool> && sizeof(Number) <= 8,
                "for any other type, fill in a Parameter and call Signature::append");
  Parameter parameter{
      .kind = kind, .name = std::move(name), .element_size = sizeof(Number), .element_alignment = sizeof(Number)};
  if constexpr (std::is_floating_point_v<Number>) {
    parameter.scalar = sizeof(Number) == 4 ? TENON_SCALAR_F32 : TENON_SCALAR_F64;
    parameter.type_name = sizeof(Number) == 4 ? "float" : "double";
  } else {
    constexpr int width = std::countr_zero(sizeof(Number));
    parameter.scalar = TENON_SCALAR_I8 + (2 * width) + (std::is_signed_v<Number> ? 0 : 1);
    parameter.type_name = std::is_signed_v<Number> ? "" : "u";
    parameter.type_name += std::array{"char", "short", "int", "long"}[width];
  }
  return parameter;
}

}  // namespace detail

template <class Number>
void add_value(Signature& kernel, std::string name) {
  kernel.append(detail::describe_number<Number>(TENON_PARAMETER_VALUE, std::move(name)), sizeof(Number),
                sizeof(Number));
}

/// A const `Number` makes it read-only.
template <class Number>
void add_buffer(Signature& kernel, std::string name) {
  Parameter parameter = detail::describe_number<std::remove_const_t<Number>>(TENON_PARAMETER_BUFFER, std::move(name));
  parameter.type_name = (std::is_const_v<Number> ? "const " : "") + parameter.type_name + "*";
  parameter.flags = std::is_const_v<Number> ? TENON_PARAMETER_READ_ONLY : 0;
  kernel.append(std::move(parameter), sizeof(tenon_memory), alignof(tenon_memory));
}

/// A unit of memory with the alignment of an argument block, and of local memory.
struct alignas(TENON_LOCAL_ALIGNMENT) Block {
  std::array<std::byte, TENON_LOCAL_ALIGNMENT> bytes;
};

/// Owns what a launch points to, for one that runs after its call has returned. Moving keeps the addresses.
class LaunchData {
 public:
  /// Copies the arguments and the buffer sizes, and points `launch` to the copies. It reuses its memory.
  void adopt(tenon_launch& launch, const Signature& signature) {
    arguments_.resize((signature.argument_bytes / sizeof(Block)) + 1);
    launch.arguments = std::memcpy(arguments_.data(), launch.arguments, signature.argument_bytes);
    buffer_bytes_.assign(launch.buffer_bytes, launch.buffer_bytes + signature.parameters.size());
    launch.buffer_bytes = buffer_bytes_.data();
  }

 private:
  std::vector<Block> arguments_;
  std::vector<std::uint64_t> buffer_bytes_;
};

/// What a launch gives a parameter. For a buffer, `T` is tenon_memory.
template <class T>
[[nodiscard]] T argument(const tenon_launch& launch, const Parameter& parameter) {
  if (sizeof(T) != parameter.size)
    throw Error(TENON_INTERNAL, "the plugin reads '" + parameter.name + "' as another type");
  T value;
  std::memcpy(&value, static_cast<const char*>(launch.arguments) + parameter.offset, sizeof value);
  return value;
}

}  // namespace tenon::sdk
