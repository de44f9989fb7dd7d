// The math functions that few kernels use.
#pragma once

__TENON_ALIAS(unsigned, umin, "llvm.umin.i32", unsigned, unsigned)
__TENON_ALIAS(unsigned, umax, "llvm.umax.i32", unsigned, unsigned)
__TENON_ALIAS(long long, llmin, "llvm.smin.i64", long long, long long)
__TENON_ALIAS(long long, llmax, "llvm.smax.i64", long long, long long)
__TENON_ALIAS(unsigned long long, ullmin, "llvm.umin.i64", unsigned long long, unsigned long long)
__TENON_ALIAS(unsigned long long, ullmax, "llvm.umax.i64", unsigned long long, unsigned long long)
__TENON_MATH(scalbn, __TENON_AND_INT, "_Z5ldexpfi", "_Z5ldexpdi")
__TENON_INLINE long labs(long __x) { return abs(__x); }
__TENON_INLINE long long llabs(long long __x) { return abs(__x); }
__TENON_INLINE float fdividef(float __x, float __y) { return __x / __y; }
__TENON_INLINE float nanf(const char*) { return __builtin_nanf(""); }
__TENON_INLINE double nan(const char*) { return __builtin_nan(""); }

/// The functions that are exact in any type. `suffix` is `f` for C's names of the float forms.
#define __TENON_EXACT(T, suffix, letter)                                                                 \
  __TENON_ALIAS(T, frexp##suffix, "_Z5frexp" letter "Pi", T, int*)                                       \
  __TENON_ALIAS(T, modf##suffix, "_Z4modf" letter "P" letter, T, T*)                                     \
  __TENON_ALIAS(T, remquo##suffix, "_Z6remquo" letter letter "Pi", T, T, int*)                           \
  __TENON_INLINE int ilogb##suffix(T __x) { return isnan(__x) ? -__INT_MAX__ - 1 : (int)logb(__x); }     \
  __TENON_INLINE T scalbln##suffix(T __x, long __n) { return ldexp(__x, min(max(__n, -9999L), 9999L)); } \
  __TENON_INLINE long lrint##suffix(T __x) { return rint(__x); }                                         \
  __TENON_INLINE long long llrint##suffix(T __x) { return rint(__x); }                                   \
  __TENON_INLINE long lround##suffix(T __x) { return round(__x); }                                       \
  __TENON_INLINE long long llround##suffix(T __x) { return round(__x); }                                 \
  __TENON_INLINE int __isnan##suffix(T __x) { return isnan(__x); }                                       \
  __TENON_INLINE int __isinf##suffix(T __x) { return isinf(__x); }                                       \
  __TENON_INLINE int __finite##suffix(T __x) { return isfinite(__x); }                                   \
  __TENON_INLINE int __signbit##suffix(T __x) { return signbit(__x); }                                   \
  __TENON_INLINE void sincospi##suffix(T __x, T* __sine, T* __cosine) {                                  \
    *__sine = sinpi(__x);                                                                                \
    *__cosine = cospi(__x);                                                                              \
  }
__TENON_EXACT(float, f, "f")
__TENON_EXACT(float, , "f")
__TENON_EXACT(double, , "d")

/// The root of the sum of squares, or its reciprocal, without overflow or underflow on the way.
template <class _T>
__device__ double __tenon_length(int __count, const _T* __values, bool __inverts) {
  double __largest = 0;
  for (int __i = 0; __i < __count; ++__i) __largest = fmax(__largest, fabs((double)__values[__i]));
  if (isinf(__largest)) return __inverts ? 0 : __largest;
  const double __scale = __largest > 0x1p400 ? 0x1p-600 : __largest < 0x1p-400 ? 0x1p600 : 1;
  double __sum = 0;
  for (int __i = 0; __i < __count; ++__i) __sum = fma(__values[__i] * __scale, __values[__i] * __scale, __sum);
  return __inverts ? __scale / sqrt(__sum) : sqrt(__sum) / __scale;
}

#define __TENON_LENGTHS(T, prefix, suffix, inverts)                       \
  __TENON_INLINE T prefix##norm##suffix(int __count, const T* __values) { \
    return __tenon_length(__count, __values, inverts);                    \
  }                                                                       \
  __TENON_INLINE T prefix##norm4d##suffix(T __x, T __y, T __z, T __w) {   \
    const T __values[] = {__x, __y, __z, __w};                            \
    return __tenon_length(4, __values, inverts);                          \
  }                                                                       \
  __TENON_INLINE T prefix##norm3d##suffix(T __x, T __y, T __z) { return prefix##norm4d##suffix(__x, __y, __z, 0); }
__TENON_LENGTHS(float, , f, false)
__TENON_LENGTHS(float, r, f, true)
__TENON_LENGTHS(double, , , false)
__TENON_LENGTHS(double, r, , true)
__TENON_INLINE float rhypotf(float __x, float __y) { return rnorm3df(__x, __y, 0); }
__TENON_INLINE double rhypot(double __x, double __y) { return rnorm3d(__x, __y, 0); }

__TENON_INLINE double rcbrt(double __x) {
  const double __root = cbrt(__x);
  const double __guess = 1 / __root;
  if (!isfinite(__root) || __root == 0) return __guess;
  return fma(__guess / 3, fma(-__x * __guess, __guess * __guess, 1.0), __guess);
}

constexpr double __tenon_root_pi = 1.7724538509055160273;
constexpr double __tenon_root_half = 0.70710678118654752440;

__TENON_INLINE double erfcx(double __x) {
  if (__x < -27) return __builtin_inf();
  if (__x < 26) {
    const double __square = __x * __x;
    const double __rough = exp(__square) * erfc(__x);
    return isinf(__rough) ? __rough : fma(__rough, fma(__x, __x, -__square), __rough);
  }
  // The asymptotic series, where erfc would underflow.
  double __sum = 1;
  for (int __k = 15; __k > 0; __k -= 2) __sum = 1 - __sum * __k * (0.5 / __x / __x);
  return __sum / __tenon_root_pi / __x;
}

/// The x >= 0 with erf(x) = `__y`, where `__rest` is 1 - `__y`. The smaller of the two is exact.
__TENON_INLINE double __tenon_invert_erf(double __y, double __rest) {
  if (!(__rest > 0)) return __rest == 0 ? __builtin_inf() : __builtin_nan("");
  const bool __is_tail = __rest < 0.5;
  double __x = __is_tail ? sqrt(-log(__rest)) : __y * (__tenon_root_pi / 2);
  // Newton's method. In the tail it solves log(erfc(x)) = log(rest), which is nearly a parabola.
#pragma nounroll
  for (int __step = 0; __step < 7; ++__step) {
    const double __scaled = __is_tail ? erfcx(__x) : exp(__x * __x);
    const double __miss = __is_tail ? fma(-__x, __x, -log(__rest)) + log(__scaled) : __y - erf(__x);
    __x = fma(__miss, __scaled * (__tenon_root_pi / 2), __x);
  }
  return __x;
}
__TENON_INLINE double erfinv(double __y) { return copysign(__tenon_invert_erf(fabs(__y), 1 - fabs(__y)), __y); }
__TENON_INLINE double erfcinv(double __y) {
  return copysign(__tenon_invert_erf(fabs(1 - __y), __y > 1 ? 2 - __y : __y), 1 - __y);
}
__TENON_INLINE double normcdfinv(double __y) { return 0 - erfcinv(2 * __y) * (2 * __tenon_root_half); }
__TENON_INLINE double normcdf(double __x) {
  const double __z = -__x * __tenon_root_half;
  const double __rough = erfc(__z) / 2;
  if (!(__z > 1 && __z < 30)) return __rough;
  // The tail magnifies the rounding of its argument.
  const double __lost = fma(-__x, -4.8336466567264565e-17, fma(-__x, __tenon_root_half, -__z));
  return fma(-2 * __z * __lost, __rough, __rough);
}

/// The modified Bessel function of order 0 or 1: its power series, or far out its asymptotic one.
__TENON_INLINE double __tenon_bessel_i(int __order, double __x) {
  const double __size = fabs(__x);
  double __sum = 1;
  if (__size < 20) {
#pragma nounroll
    for (int __k = 40; __k > 0; --__k) __sum = fma(__sum * __x / (4 * __k * (__k + __order)), __x, 1.0);
    return __order == 0 ? __sum : __sum * (__x / 2);
  }
#pragma nounroll
  for (int __k = 30; __k > 0; --__k) {
    __sum = fma(__sum, ((2 * __k - 1) * (2 * __k - 1) - 4 * __order) / (8 * __k * __size), 1.0);
  }
  const double __growth = exp(__size / 2);
  const double __result =
      isinf(__growth) ? __growth : __growth * (__sum / sqrt(6.283185307179586477 * __size)) * __growth;
  return __order == 0 ? __result : copysign(__result, __x);
}
__TENON_INLINE double cyl_bessel_i0(double __x) { return __tenon_bessel_i(0, __x); }
__TENON_INLINE double cyl_bessel_i1(double __x) { return __tenon_bessel_i(1, __x); }

// These come from the host's C library.
extern "C" {
__device__ double j0(double), j1(double), y0(double), y1(double);
}
__TENON_ALIAS(double, __tenon_jn, "jn", int, double)
__TENON_ALIAS(double, __tenon_yn, "yn", int, double)
__TENON_INLINE double jn(int __order, double __x) { return __order < 0 ? nan("") : __tenon_jn(__order, __x); }
__TENON_INLINE double yn(int __order, double __x) { return __order < 0 ? nan("") : __tenon_yn(__order, __x); }
__TENON_INLINE float jnf(int __order, float __x) { return jn(__order, __x); }
__TENON_INLINE float ynf(int __order, float __x) { return yn(__order, __x); }

/// Defines the float forms of a double function, which then round correctly in nearly all cases.
#define __TENON_THROUGH_DOUBLE(name)                                    \
  __TENON_INLINE float name##f(float __x) { return name((double)__x); } \
  __TENON_INLINE float name(float __x) { return name##f(__x); }
__TENON_THROUGH_DOUBLE(cyl_bessel_i0)
__TENON_THROUGH_DOUBLE(cyl_bessel_i1)
__TENON_THROUGH_DOUBLE(erfcinv)
__TENON_THROUGH_DOUBLE(erfcx)
__TENON_THROUGH_DOUBLE(erfinv)
__TENON_THROUGH_DOUBLE(j0)
__TENON_THROUGH_DOUBLE(j1)
__TENON_THROUGH_DOUBLE(normcdf)
__TENON_THROUGH_DOUBLE(normcdfinv)
__TENON_THROUGH_DOUBLE(rcbrt)
__TENON_THROUGH_DOUBLE(y0)
__TENON_THROUGH_DOUBLE(y1)
