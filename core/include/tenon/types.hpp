// Element types, ranges and the other small values that the API shares.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <tenon/api.hpp>
#include <type_traits>

namespace tenon {

/// `unknown` is untyped bytes, and serves any parameter.
enum class Scalar : std::uint32_t {
  unknown,
  structure,
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64
};

/// The bits of a 16-bit floating-point number.
struct Half {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};

/// The type of a value, or of a buffer's elements.
struct ElementType {
  Scalar scalar = Scalar::unknown;
  std::uint32_t lanes = 1;  ///< 1, or a vector's width.
  std::uint32_t size = 1;   ///< Bytes, with padding. In a signature, 0 where unknown.

  bool operator==(const ElementType&) const = default;
};

/// As OpenCL C spells it: "float", "uint4", or "a struct of 12 bytes".
TENON_API std::string to_string(ElementType type);

/// What can be copied to a device as it is. Host pointers mean nothing there.
template <class T>
concept Element = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_null_pointer_v<T>;

namespace detail {

template <class T>
inline constexpr bool is_vector = false;
template <class T, std::size_t Lanes>
inline constexpr bool is_vector<std::array<T, Lanes>> = std::is_arithmetic_v<T> || std::is_same_v<T, Half>;

/// Asks for huge pages where the memory is large and untouched. Faulting in small ones takes longer than most kernels.
TENON_API void prepare_new_memory(void* memory, std::size_t bytes) noexcept;

template <class Vector>
Vector make_vector(std::size_t count) {
  Vector values;
  if constexpr (requires { values.reserve(count); }) {
    values.reserve(count);
    prepare_new_memory(values.data(), count * sizeof *values.data());
  }
  values.resize(count);
  return values;
}

template <class T>
constexpr Scalar scalar_of() {
  using enum Scalar;
  if constexpr (std::is_same_v<T, std::byte>) return unknown;
  if constexpr (std::is_same_v<T, bool>) return boolean;
  if constexpr (std::is_same_v<T, Half>) return f16;
  if constexpr (std::is_same_v<T, BFloat16>) return bf16;
  if constexpr (std::is_same_v<T, float>) return f32;
  if constexpr (std::is_same_v<T, double>) return f64;
  if constexpr (std::is_enum_v<T>) return scalar_of<std::underlying_type_t<T>>();
  if constexpr (std::is_integral_v<T> && sizeof(T) == 1) return std::is_signed_v<T> ? i8 : u8;
  if constexpr (std::is_integral_v<T> && sizeof(T) == 2) return std::is_signed_v<T> ? i16 : u16;
  if constexpr (std::is_integral_v<T> && sizeof(T) == 4) return std::is_signed_v<T> ? i32 : u32;
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) return std::is_signed_v<T> ? i64 : u64;
  return structure;
}

}  // namespace detail

/// A `std::array` of numbers is a vector. Any other class is a struct, which matches by size.
template <Element T>
constexpr ElementType type_of() {
  using Plain = std::remove_cv_t<T>;
  if constexpr (detail::is_vector<Plain>) {
    return {detail::scalar_of<typename Plain::value_type>(), std::tuple_size_v<Plain>, sizeof(T)};
  } else {
    return {detail::scalar_of<Plain>(), 1, sizeof(T)};
  }
}

/// Contiguous host memory: a vector, a span, an array.
template <class R>
concept HostRange =
    std::ranges::contiguous_range<R> && std::ranges::sized_range<R> && Element<std::ranges::range_value_t<R>>;

/// Sizes or offsets in up to three dimensions: `n`, `{width, height}` or `{x, y, z}`.
struct Range {
  constexpr Range() = default;
  template <std::integral... Sizes>
    requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3)
  constexpr Range(Sizes... given) : sizes{static_cast<std::uint64_t>(given)...}, dimensions(sizeof...(Sizes)) {}

  std::array<std::uint64_t, 3> sizes{};
  std::uint32_t dimensions = 0;  ///< 0: not given.
};

enum class Access : std::uint32_t { read = 1, write = 2, read_write = 3 };

enum class Priority { normal, high, low };

/// A driver's own object: a pointer, or an integer such as a `CUdeviceptr`.
class NativeHandle {
 public:
  constexpr NativeHandle(std::uint64_t value = 0) : value_(value) {}
  template <class T>
  NativeHandle(T* pointer) : value_(reinterpret_cast<std::uintptr_t>(pointer)) {}

  template <class T>
  [[nodiscard]] T as() const noexcept {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(static_cast<std::uintptr_t>(value_));
    } else {
      return static_cast<T>(value_);
    }
  }

  bool operator==(const NativeHandle&) const = default;

 private:
  std::uint64_t value_;
};

}  // namespace tenon
