// The two 16-bit floating-point formats, which differ only in where the exponent ends. The command uses it too.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tenon/types.hpp>

namespace tenon::detail {

class ShortFloat {
 public:
  explicit ShortFloat(Scalar type) : fraction_bits_(type == Scalar::f16 ? 10 : 7) {}

  /// Rounds to the nearest, whatever the thread's rounding mode.
  [[nodiscard]] std::uint16_t encode(double value) const {
    const unsigned sign = std::signbit(value) ? sign_bit : 0;
    if (!std::isfinite(value)) return sign | infinity() | (std::isnan(value) ? 1U << (fraction_bits_ - 1) : 0);
    const int exponent = std::max(std::ilogb(value), least_exponent());
    const double scaled = std::ldexp(std::abs(value), fraction_bits_ - exponent);
    const auto significand = static_cast<unsigned>(scaled - std::remainder(scaled, 1.0));
    // The significand's leading one, and a carry from rounding, add to the exponent field.
    return sign | std::min(((exponent - least_exponent()) << fraction_bits_) + significand, infinity());
  }

  [[nodiscard]] float decode(std::uint64_t bits) const {
    const auto rest = static_cast<unsigned>(bits & (sign_bit - 1));
    const int steps = std::max(static_cast<int>(rest >> fraction_bits_) - 1, 0);
    const auto significand = static_cast<float>(rest - (steps << fraction_bits_));
    const float magnitude = rest > infinity() ? std::numeric_limits<float>::quiet_NaN()
                                              : std::ldexp(significand, steps + least_exponent() - fraction_bits_);
    return std::copysign(rest == infinity() ? HUGE_VALF : magnitude, (bits & sign_bit) != 0 ? -1.0F : 1.0F);
  }

 private:
  static constexpr unsigned sign_bit = 0x8000;
  [[nodiscard]] unsigned infinity() const { return sign_bit - (1U << fraction_bits_); }
  [[nodiscard]] int least_exponent() const { return 2 - (1 << (14 - fraction_bits_)); }

  int fraction_bits_;
};

}  // namespace tenon::detail
