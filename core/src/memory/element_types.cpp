#include "memory/element_types.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "base/errors.hpp"
#include "memory/short_float.hpp"

namespace tenon {
namespace detail {
namespace {

using enum Scalar;

/// Signedness aside.
Scalar family(Scalar scalar) {
  switch (scalar) {
    case boolean:
    case u8:
      return i8;
    case u16:
      return i16;
    case u32:
      return i32;
    case u64:
      return i64;
    default:
      return scalar;
  }
}

/// Calls `action` with a zero of the C++ type. False for what has none.
bool visit(Scalar scalar, const auto& action) {
  switch (scalar) {
    case boolean:
    case u8:
      return action(std::uint8_t{});
    case i8:
      return action(std::int8_t{});
    case i16:
      return action(std::int16_t{});
    case u16:
      return action(std::uint16_t{});
    case i32:
      return action(std::int32_t{});
    case u32:
      return action(std::uint32_t{});
    case i64:
      return action(std::int64_t{});
    case u64:
      return action(std::uint64_t{});
    case f32:
      return action(float{});
    case f64:
      return action(double{});
    default:
      return false;
  }
}

bool store(auto value, void* slot) {
  std::memcpy(slot, &value, sizeof value);
  return true;
}

template <class From>
bool store_as(From value, Scalar to, void* slot) {
  if (to == f16 || to == bf16) {
    const auto exact = static_cast<double>(value);
    const std::uint16_t bits = ShortFloat(to).encode(exact);
    const double rounded = ShortFloat(to).decode(bits);
    const bool is_exact = static_cast<long double>(rounded) == static_cast<long double>(value);
    return (std::is_integral_v<From> ? is_exact : std::isinf(rounded) == std::isinf(exact)) && store(bits, slot);
  }
  return visit(to, [&]<class To>(To) {
    if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
      return std::in_range<To>(value) && (to != boolean || value <= 1) && store(static_cast<To>(value), slot);
    } else if constexpr (std::is_integral_v<From>) {
      return static_cast<long double>(static_cast<To>(value)) == static_cast<long double>(value) &&
             store(static_cast<To>(value), slot);
    } else if constexpr (std::is_floating_point_v<To>) {
      return std::isinf(static_cast<To>(value)) == std::isinf(value) && store(static_cast<To>(value), slot);
    } else {
      return false;
    }
  });
}

}  // namespace

std::size_t byte_size(ElementType type, std::size_t count) {
  if (type.size == 0) refuse("an element type cannot have the size 0");
  if (count > static_cast<std::size_t>(std::numeric_limits<std::ptrdiff_t>::max()) / type.size) {
    refuse("{} elements of {} are more than any memory holds; is the count negative?", count, to_string(type));
  }
  return count * type.size;
}

bool serves(ElementType given, ElementType wanted) noexcept {
  if (given.scalar == unknown || wanted.scalar == unknown) return true;
  const bool same_size = given.size == wanted.size || wanted.size == 0;
  if (wanted.scalar == structure) return same_size && (given.scalar == structure || given.lanes > 1);
  // Hosts hold vectors and 16-bit floats in structs of their own: cl_float4, __half.
  if (given.scalar == structure)
    return same_size && (wanted.lanes > 1 || wanted.scalar == f16 || wanted.scalar == bf16);
  return family(given.scalar) == family(wanted.scalar) && (given.lanes == 1 || same_size);
}

bool convert_number(Scalar from, const void* value, Scalar to, void* slot) noexcept {
  return visit(from, [&](auto number) {
    std::memcpy(&number, value, sizeof number);
    return store_as(number, to, slot);
  });
}

std::string number_text(Scalar type, const void* value) {
  std::string text;
  visit(type, [&](auto number) {
    std::memcpy(&number, value, sizeof number);
    text = std::format("{}", number);
    return true;
  });
  return text;
}

}  // namespace detail

std::string to_string(ElementType type) {
  if (type.scalar == Scalar::structure) return std::format("a struct of {} bytes", type.size);
  constexpr std::array names{"untyped bytes", "",     "bool",  "char", "uchar",    "short", "ushort", "int",
                             "uint",          "long", "ulong", "half", "bfloat16", "float", "double"};
  return names.at(static_cast<std::size_t>(type.scalar)) + (type.lanes > 1 ? std::to_string(type.lanes) : "");
}

}  // namespace tenon
