// Which element types may stand for which, and converting single numbers.
#pragma once

#include <cstddef>
#include <string>
#include <tenon/types.hpp>

namespace tenon::detail {

/// `count` elements in bytes. It refuses a product that no memory has.
std::size_t byte_size(ElementType type, std::size_t count);

/// Whether memory that holds `given` may be read as `wanted`.
bool serves(ElementType given, ElementType wanted) noexcept;

[[nodiscard]] inline bool is_number(ElementType type) noexcept {
  return type.lanes == 1 && type.scalar >= Scalar::boolean;
}

/// Stores a number as another type, if it fits. Floating-point numbers may round, and never become integers.
bool convert_number(Scalar from, const void* value, Scalar to, void* slot) noexcept;
std::string number_text(Scalar type, const void* value);

}  // namespace tenon::detail
