// Each math function with a reference in long double, and the error bounds of the specification's section 7.4.
#pragma once

#include <climits>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "real_format.hpp"

namespace tenon::test {

struct Operands {
  RealFormat format;
  long double x, y, z;
  int n;
};

struct MathFunction {
  std::string expression;
  long double (*reference)(const Operands&);
  double float_ulps = exact;
  double double_ulps = float_ulps;
  /// Errors count in ulps of at least this magnitude.
  long double floor = 0;

  /// The reference, rounded to nearest.
  static constexpr double exact = 0;
};

namespace reference {

inline constexpr long double pi = std::numbers::pi_v<long double>;

inline long double sinpi(long double x) {
  const long double rest = std::remainder(x, 2.0L);
  const long double folded = std::abs(rest) > 0.5L ? std::copysign(1.0L, rest) - rest : rest;
  return folded == 0 ? std::copysign(0.0L, x) : std::sin(pi * folded);
}

inline long double cospi(long double x) {
  const long double rest = std::abs(std::remainder(x, 2.0L));
  return rest < 0.25L ? std::cos(pi * rest) : std::sin(pi * (0.5L - rest));
}

inline long double powr(long double x, long double y) {
  const bool is_undefined = y == 0 ? x == 0 || std::isinf(x) : x == 1 && std::isinf(y);
  return is_undefined || x < 0 || std::isnan(x) || std::isnan(y) ? NAN : std::pow(std::abs(x), y);
}

inline long double rootn(long double x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  const long double size = std::pow(std::abs(x), 1.0L / n);
  return n % 2 == 0 ? size : std::copysign(size, x);
}

inline long double quotient_bits(long double x, long double y) {
  const long double rest = std::fmod(std::abs(x), 128 * std::abs(y));
  if (std::isnan(rest) || std::isinf(y)) return 0;
  const int size = static_cast<int>(std::lrint((rest - std::remainder(rest, y)) / std::abs(y))) % 128;
  return std::signbit(x) == std::signbit(y) ? size : -size;
}

inline long double fraction(const Operands& a) {
  if (a.x == 0 || !std::isfinite(a.x)) return std::isinf(a.x) ? std::copysign(0.0L, a.x) : a.x;
  return std::min(a.x - std::floor(a.x), 1 - a.format.ulp(0.5L));
}

inline long double next_after(const Operands& a) {
  if (std::isnan(a.x) || std::isnan(a.y) || a.x == a.y) return std::isnan(a.x) ? a.x : a.y;
  if (a.x == 0) return std::copysign(a.format.smallest(), a.y);
  return a.format.decode(a.format.encode(a.x) + ((a.x < a.y) == (a.x > 0) ? 1 : -1));
}

inline long double by_magnitude(long double x, long double y, long double sign) {
  if (sign * std::abs(x) > sign * std::abs(y)) return x;
  if (sign * std::abs(y) > sign * std::abs(x)) return y;
  return sign > 0 ? std::fmax(x, y) : std::fmin(x, y);
}

inline long double significand(long double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

inline long double exponent(long double x) { return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1; }

inline long double length(const Operands& a) { return std::sqrt((a.x * a.x) + (a.y * a.y) + (a.z * a.z)); }

inline long double normalized_x(const Operands& a) {
  const auto unit = [](long double x) { return std::isinf(x) ? std::copysign(1.0L, x) : 0 * x; };
  if (std::isinf(length(a))) return unit(a.x) / length({a.format, unit(a.x), unit(a.y), unit(a.z), 0});
  return length(a) == 0 ? a.x : a.x / length(a);
}

}  // namespace reference

#define TENON_REFERENCE(expression) []([[maybe_unused]] const Operands& a) -> long double { return (expression); }

// A result that is a long double's rounded again may be off at a tie, so those have a bound of half an ulp. Adding zero
// hides the sign of a zero where the specification leaves it open.
inline const std::vector<MathFunction> math_functions{
    {"x + y", TENON_REFERENCE(a.x + a.y), 0.5},
    {"x * y", TENON_REFERENCE(a.x * a.y), 0.5},
    {"x / y", TENON_REFERENCE(a.x / a.y), 2.5, 0.5},
    {"acos(x)", TENON_REFERENCE(acosl(a.x)), 4},
    {"acosh(x)", TENON_REFERENCE(acoshl(a.x)), 4},
    {"acospi(x)", TENON_REFERENCE(acosl(a.x) / reference::pi), 5},
    {"asin(x)", TENON_REFERENCE(asinl(a.x)), 4},
    {"asinh(x)", TENON_REFERENCE(asinhl(a.x)), 4},
    {"asinpi(x)", TENON_REFERENCE(asinl(a.x) / reference::pi), 5},
    {"atan(x)", TENON_REFERENCE(atanl(a.x)), 5},
    {"atan2(x, y)", TENON_REFERENCE(atan2l(a.x, a.y)), 6},
    {"atan2pi(x, y)", TENON_REFERENCE(atan2l(a.x, a.y) / reference::pi), 6},
    {"atanh(x)", TENON_REFERENCE(atanhl(a.x)), 5},
    {"atanpi(x)", TENON_REFERENCE(atanl(a.x) / reference::pi), 5},
    {"cbrt(x)", TENON_REFERENCE(cbrtl(a.x)), 2},
    {"ceil(x)", TENON_REFERENCE(ceill(a.x))},
    {"clamp(x, (T)1, (T)3)", TENON_REFERENCE(fminl(fmaxl(a.x, 1), 3))},
    {"clamp((V(2))(y, x), (T)1, (T)3).y", TENON_REFERENCE(fminl(fmaxl(a.x, 1), 3))},
    {"copysign(x, y)", TENON_REFERENCE(copysignl(a.x, a.y))},
    {"cos(x)", TENON_REFERENCE(cosl(a.x)), 4},
    {"cosh(x)", TENON_REFERENCE(coshl(a.x)), 4},
    {"cospi(x)", TENON_REFERENCE(reference::cospi(a.x)), 4},
    {"degrees(x)", TENON_REFERENCE(a.x * 180 / reference::pi), 2},
    {"erf(x)", TENON_REFERENCE(erfl(a.x)), 16},
    {"erfc(x)", TENON_REFERENCE(erfcl(a.x)), 16},
    {"exp(x)", TENON_REFERENCE(expl(a.x)), 3},
    {"exp10(x)", TENON_REFERENCE(powl(10, a.x)), 3},
    {"exp2(x)", TENON_REFERENCE(exp2l(a.x)), 3},
    {"expm1(x)", TENON_REFERENCE(expm1l(a.x)), 3},
    {"fabs(x)", TENON_REFERENCE(fabsl(a.x))},
    {"fdim(x, y)", TENON_REFERENCE(fdiml(a.x, a.y)), 0.5},
    {"floor(x)", TENON_REFERENCE(floorl(a.x))},
    {"fma(x, y, z)", TENON_REFERENCE(fmal(a.x, a.y, a.z)), 0.5},
    {"fmax(x, y) + 0", TENON_REFERENCE(fmaxl(a.x, a.y) + 0)},
    {"fmin(x, y) + 0", TENON_REFERENCE(fminl(a.x, a.y) + 0)},
    {"fmod(x, y)", TENON_REFERENCE(fmodl(a.x, a.y))},
    {"fract(x, &other)", TENON_REFERENCE(reference::fraction(a)), 0.5},
    {"(fract(x, &other), other)", TENON_REFERENCE(floorl(a.x))},
    {"frexp(x, &whole)", TENON_REFERENCE(reference::significand(a.x))},
    {"(frexp(x, &whole), whole)", TENON_REFERENCE(reference::exponent(a.x))},
    {"hypot(x, y)", TENON_REFERENCE(hypotl(a.x, a.y)), 4},
    {"ilogb(x) == (x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : isinf(x) ? INT_MAX : (int)logb(x))",
     TENON_REFERENCE(1)},
    {"isnan(nan(AS_UNSIGNED(x)))", TENON_REFERENCE(1)},
    {"isnormal(x)", TENON_REFERENCE(std::isfinite(a.x) && fabsl(a.x) >= a.format.smallest_normal())},
    {"ldexp(x, n)", TENON_REFERENCE(ldexpl(a.x, a.n))},
    {"length((V(3))(x, y, z))", TENON_REFERENCE(reference::length(a)), 4},
    // The specification sets no bound.
    {"lgamma(x)", TENON_REFERENCE(lgammal(a.x)), 16, 16, 4},
    {"(lgamma_r(x, &whole), x < 0 && x != floor(x) ? whole : 1)",
     TENON_REFERENCE(a.x < 0 && reference::sinpi(a.x) < 0 ? -1 : 1)},
    {"log(x)", TENON_REFERENCE(logl(a.x)), 3},
    {"log10(x)", TENON_REFERENCE(log10l(a.x)), 3},
    {"log1p(x)", TENON_REFERENCE(log1pl(a.x)), 2},
    {"log2(x)", TENON_REFERENCE(log2l(a.x)), 3},
    {"logb(x)", TENON_REFERENCE(logbl(a.x))},
    {"maxmag(x, y) + 0", TENON_REFERENCE(reference::by_magnitude(a.x, a.y, 1) + 0)},
    {"minmag(x, y) + 0", TENON_REFERENCE(reference::by_magnitude(a.x, a.y, -1) + 0)},
    {"modf(x, &other)", TENON_REFERENCE(copysignl(std::isinf(a.x) ? 0 : a.x - truncl(a.x), a.x))},
    {"(modf(x, &other), other)", TENON_REFERENCE(truncl(a.x))},
    {"nextafter(x, y)", TENON_REFERENCE(reference::next_after(a))},
    {"normalize((V(3))(x, y, z)).x", TENON_REFERENCE(reference::normalized_x(a)), 5},
    {"pow(x, y)", TENON_REFERENCE(powl(a.x, a.y)), 16},
    {"pow(x, (T)n)", TENON_REFERENCE(powl(a.x, a.format.round(a.n))), 16},
    {"pown(x, n)", TENON_REFERENCE(powl(a.x, a.n)), 16},
    {"powr(x, y)", TENON_REFERENCE(reference::powr(a.x, a.y)), 16},
    {"radians(x)", TENON_REFERENCE(a.x * reference::pi / 180), 2},
    {"remainder(x, y)", TENON_REFERENCE(remainderl(a.x, a.y))},
    {"remquo(x, y, &whole)", TENON_REFERENCE(remainderl(a.x, a.y))},
    {"(remquo(x, y, &whole), whole)", TENON_REFERENCE(reference::quotient_bits(a.x, a.y))},
    {"rint(x)", TENON_REFERENCE(rintl(a.x))},
    {"rootn(x, n)", TENON_REFERENCE(reference::rootn(a.x, a.n)), 16},
    {"round(x)", TENON_REFERENCE(roundl(a.x))},
    {"rsqrt(x)", TENON_REFERENCE(1 / sqrtl(a.x)), 2},
    {"sign(x)", TENON_REFERENCE(std::isnan(a.x) ? 0 : copysignl(a.x != 0, a.x))},
    {"sin(x)", TENON_REFERENCE(sinl(a.x)), 4},
    {"sincos(x, &other)", TENON_REFERENCE(sinl(a.x)), 4},
    {"(sincos(x, &other), other)", TENON_REFERENCE(cosl(a.x)), 4},
    {"sinh(x)", TENON_REFERENCE(sinhl(a.x)), 4},
    {"sinpi(x)", TENON_REFERENCE(reference::sinpi(a.x)), 4},
    {"sqrt(x)", TENON_REFERENCE(sqrtl(a.x)), 3, 0.5},
    {"tan(x)", TENON_REFERENCE(tanl(a.x)), 5},
    {"tanh(x)", TENON_REFERENCE(tanhl(a.x)), 5},
    {"tanpi(x)", TENON_REFERENCE(reference::sinpi(a.x) / reference::cospi(a.x)), 6},
    {"tgamma(x)", TENON_REFERENCE(tgammal(a.x)), 16},
    {"trunc(x)", TENON_REFERENCE(truncl(a.x))}};

#undef TENON_REFERENCE

}  // namespace tenon::test
