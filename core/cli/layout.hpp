// Where the numbers lie in one element, be it a scalar, a vector or a struct.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <tenon/source.hpp>
#include <vector>

#include "numbers.hpp"

namespace tenon::cli {

/// Numbers of one type that lie side by side.
struct Field {
  Scalar scalar = Scalar::u8;
  std::size_t offset = 0;
  std::size_t count = 1;

  [[nodiscard]] std::size_t bytes() const { return count * traits_of(scalar).size; }
  bool operator==(const Field&) const = default;
};

struct Layout {
  std::vector<Field> fields;
  std::size_t size = 0;  ///< Bytes, with padding.

  static Layout of(Scalar scalar, std::size_t count = 1);
  /// The fields of a struct, laid out as `language` does it: "float", "int,float4" or "uchar,double[8]".
  static Layout parse(std::string_view text, Language language);

  [[nodiscard]] std::size_t numbers() const;
  /// Numbers of one type, with no padding.
  [[nodiscard]] bool is_plain() const { return fields.size() == 1 && fields.front().bytes() == size; }

  /// Calls `visit(traits, address)` for each number of whole elements, in order.
  template <class Byte>
  void for_each_number(std::span<Byte> elements, const auto& visit) const {
    const std::vector<Field> runs =
        is_plain() ? of(fields.front().scalar, elements.size() / size * fields.front().count).fields : fields;
    const std::size_t stride = is_plain() ? elements.size() : size;
    for (std::size_t start = 0; start < elements.size(); start += stride) {
      for (const Field& run : runs) {
        const ScalarTraits& type = traits_of(run.scalar);
        Byte* first = elements.data() + start + run.offset;
        for (std::size_t index = 0; index < run.count; ++index) visit(type, first + (index * type.size));
      }
    }
  }

  bool operator==(const Layout&) const = default;
};

}  // namespace tenon::cli
