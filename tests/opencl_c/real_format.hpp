// Half, float and double, described in long double, which holds each exactly with digits to spare.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace tenon::test {

static_assert(std::numeric_limits<long double>::digits >= 64);

struct RealFormat {
  const char* name;
  std::size_t bytes;
  int digits;
  int max_exponent;

  static constexpr RealFormat of_size(std::size_t size) {
    if (size == 2) return {"half", 2, 11, 15};
    return size == 4 ? RealFormat{"float", 4, 24, 127} : RealFormat{"double", 8, 53, 1023};
  }

  [[nodiscard]] long double smallest() const { return std::ldexp(1.0L, 2 - max_exponent - digits); }
  [[nodiscard]] long double smallest_normal() const { return std::ldexp(1.0L, 1 - max_exponent); }
  [[nodiscard]] long double largest() const { return decode(infinity_bits() - 1); }

  /// The distance between the format's numbers at `value`.
  [[nodiscard]] long double ulp(long double value) const { return std::ldexp(1.0L, exponent_of(value) + 1 - digits); }

  /// `to_integer` sets the direction.
  [[nodiscard]] long double round(long double value, long double (*to_integer)(long double) = rintl) const {
    if (!std::isfinite(value)) return value;
    const long double rounded = to_integer(value / ulp(value)) * ulp(value);
    if (std::abs(rounded) <= largest()) return rounded;
    const bool may_round_outward = to_integer(std::copysign(0.75L, value)) != 0;
    return std::copysign(may_round_outward ? HUGE_VALL : largest(), value);
  }

  [[nodiscard]] std::uint64_t encode(long double value) const {
    const std::uint64_t sign = std::signbit(value) ? sign_bit() : 0;
    const long double size = std::abs(round(value));
    if (!std::isfinite(size)) return sign | infinity_bits() | (std::isnan(size) ? hidden_bit() / 2 : 0);
    const auto steps = static_cast<std::uint64_t>(size / ulp(size));
    return sign | ((hidden_bit() * (exponent_of(size) + max_exponent - 1)) + steps);
  }

  [[nodiscard]] long double decode(std::uint64_t bits) const {
    const std::uint64_t rest = bits & (sign_bit() - 1);
    const auto field = std::max<std::uint64_t>(rest / hidden_bit(), 1);
    long double size = std::ldexp(static_cast<long double>(rest - ((field - 1) * hidden_bit())),
                                  static_cast<int>(field) + 1 - max_exponent - digits);
    if (rest >= infinity_bits()) size = rest == infinity_bits() ? HUGE_VALL : NAN;
    return (bits & sign_bit()) != 0 ? -size : size;
  }

 private:
  [[nodiscard]] int exponent_of(long double value) const {
    return std::clamp(std::ilogb(value), 1 - max_exponent, max_exponent);
  }
  [[nodiscard]] std::uint64_t sign_bit() const { return std::uint64_t{1} << ((8 * bytes) - 1); }
  [[nodiscard]] std::uint64_t hidden_bit() const { return std::uint64_t{1} << (digits - 1); }
  [[nodiscard]] std::uint64_t infinity_bits() const { return sign_bit() - hidden_bit(); }
};

}  // namespace tenon::test
