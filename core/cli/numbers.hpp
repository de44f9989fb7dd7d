// Single numbers whose type is known at run time: as text, and as the bytes that a kernel sees.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tenon/types.hpp>
#include <variant>

namespace tenon::cli {

struct ScalarTraits {
  Scalar scalar;
  std::string_view name;  ///< As OpenCL C spells it.
  char kind;              ///< As NumPy spells it: 'b'oolean, 'i'nteger, 'u'nsigned or 'f'loating.
  std::size_t size;
  int precision;  ///< Significant bits of a floating type.
};

/// Every Scalar that is a number.
std::span<const ScalarTraits> number_types();
const ScalarTraits& traits_of(Scalar number_type);
inline bool is_number(Scalar scalar) { return scalar != Scalar::unknown && scalar != Scalar::structure; }

/// The 16-bit floating types load as float.
using Number = std::variant<std::int64_t, std::uint64_t, float, double>;

Number load_number(const ScalarTraits& type, const std::byte* from);
/// Refuses what the type cannot hold. It only rounds, and only to a floating type.
void store_text(const ScalarTraits& type, std::string_view text, std::byte* to);
/// A narrow integer wraps around.
void store_index(const ScalarTraits& type, std::uint64_t index, std::byte* to);
/// Makes random bits a float in [0, 1), or an integer anywhere in its range.
void store_random(const ScalarTraits& type, std::uint64_t bits, std::byte* to);

std::uint64_t parse_count(std::string_view text);
double parse_real(std::string_view text);
/// "X", "X,Y" or "X,Y,Z".
Range parse_range(std::string_view text);

/// Both refuse a size that no memory could have.
std::size_t checked_product(std::uint64_t first, std::uint64_t second);
std::size_t checked_sum(std::size_t first, std::size_t second);

}  // namespace tenon::cli
