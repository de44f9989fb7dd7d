// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "layout.hpp"

namespace tenon::cli {

struct NpyHeader {
  int version = 1;
  std::string descr;  ///< The type as a Python literal, so that a file's field names can be written back.
  Layout item;
  std::vector<std::uint64_t> shape;

  /// For `count` elements. A vector becomes a row without its padding, and a struct becomes a record.
  static NpyHeader describing(const Layout& element, std::uint64_t count);
  /// Leaves `file` at the first byte of the data, which is little-endian and in C order.
  static NpyHeader read(std::istream& file);

  [[nodiscard]] std::string encode() const;
  [[nodiscard]] std::size_t data_bytes() const;
  /// "(2, 3)"
  [[nodiscard]] std::string shape_text() const;
};

/// NumPy has no bfloat16, so files hold its bits.
inline Scalar npy_scalar(Scalar scalar) { return scalar == Scalar::bf16 ? Scalar::u16 : scalar; }
/// "float32"
std::string numpy_name(Scalar scalar);

}  // namespace tenon::cli
