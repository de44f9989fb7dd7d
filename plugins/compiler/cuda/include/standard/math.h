// The functions are built in.
#pragma once

#include <stddef.h>

#ifndef INFINITY
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#endif
#ifndef NAN
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#endif
#define HUGE_VALF __builtin_bit_cast(float, 0x7f800000)
#define HUGE_VAL ((double)HUGE_VALF)

#ifndef M_PI
#define M_PI 3.141592653589793
#endif
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#include <tenon_promotions.h>

#define __TENON_STANDARD(name) \
  using ::name;                \
  using ::name##f;

namespace std {
using ::abs;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::signbit;
__TENON_STANDARD(acos)
__TENON_STANDARD(acosh)
__TENON_STANDARD(asin)
__TENON_STANDARD(asinh)
__TENON_STANDARD(atan)
__TENON_STANDARD(atan2)
__TENON_STANDARD(atanh)
__TENON_STANDARD(cbrt)
__TENON_STANDARD(ceil)
__TENON_STANDARD(copysign)
__TENON_STANDARD(cos)
__TENON_STANDARD(cosh)
__TENON_STANDARD(erf)
__TENON_STANDARD(erfc)
__TENON_STANDARD(exp)
__TENON_STANDARD(exp2)
__TENON_STANDARD(expm1)
__TENON_STANDARD(fabs)
__TENON_STANDARD(fdim)
__TENON_STANDARD(floor)
__TENON_STANDARD(fma)
__TENON_STANDARD(fmax)
__TENON_STANDARD(fmin)
__TENON_STANDARD(fmod)
__TENON_STANDARD(hypot)
__TENON_STANDARD(ldexp)
__TENON_STANDARD(lgamma)
__TENON_STANDARD(log)
__TENON_STANDARD(log10)
__TENON_STANDARD(log1p)
__TENON_STANDARD(log2)
__TENON_STANDARD(logb)
__TENON_STANDARD(nearbyint)
__TENON_STANDARD(nextafter)
__TENON_STANDARD(pow)
__TENON_STANDARD(remainder)
__TENON_STANDARD(rint)
__TENON_STANDARD(round)
__TENON_STANDARD(sin)
__TENON_STANDARD(sinh)
__TENON_STANDARD(sqrt)
__TENON_STANDARD(tan)
__TENON_STANDARD(tanh)
__TENON_STANDARD(tgamma)
__TENON_STANDARD(trunc)
__TENON_STANDARD(frexp)
__TENON_STANDARD(ilogb)
__TENON_STANDARD(llrint)
__TENON_STANDARD(llround)
__TENON_STANDARD(lrint)
__TENON_STANDARD(lround)
__TENON_STANDARD(modf)
__TENON_STANDARD(nan)
__TENON_STANDARD(remquo)
__TENON_STANDARD(scalbln)
__TENON_STANDARD(scalbn)
}  // namespace std
