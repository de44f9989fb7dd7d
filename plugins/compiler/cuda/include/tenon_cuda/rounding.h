// Arithmetic and conversions with a named rounding mode. None is fused with another operation.
#pragma once

#include <tenon_cuda/directed.h>

#define __TENON_EXACTLY _Pragma("clang fp contract(off) reciprocal(off)")

/// The sign of x * y - z. A difference that underflows keeps its sign, and one that cancels is positive either way
/// round.
template <class _T>
__device__ int __tenon_compare_product(_T __x, _T __y, _T __z) {
  const _T __difference = fma(__x, __y, -__z);
  if (isnan(__difference)) return 0;
  return __x == 0 || __y == 0 ? __tenon_compare<_T>(0, __z) : signbit(fma(-__x, __y, __z)) - signbit(__difference);
}

template <class _T>
__device__ _T __tenon_add(__tenon_rounding __mode, _T __x, _T __y) {
  __TENON_EXACTLY
  // Rounding down makes an exact zero negative.
  const _T __nearest =
      __mode == __tenon_rd && __x == -__y && signbit(__x) != signbit(__y) ? -fabs(__x + __y) : __x + __y;
  return __tenon_direct(__mode, __nearest, __tenon_compare<_T>(__tenon_sum_error(__x, __y), 0));
}

template <class _T>
__device__ _T __tenon_multiply(__tenon_rounding __mode, _T __x, _T __y) {
  __TENON_EXACTLY
  return __tenon_direct(__mode, __x * __y, __tenon_compare_product(__x, __y, __x * __y));
}

template <class _T>
__device__ _T __tenon_divide(__tenon_rounding __mode, _T __x, _T __y) {
  __TENON_EXACTLY
  return __tenon_direct(__mode, __x / __y, __tenon_compare_product(__x / __y, __y, __x) * (__y < 0 ? 1 : -1));
}

template <class _T>
__device__ _T __tenon_root(__tenon_rounding __mode, _T __x) {
  return __tenon_direct(__mode, sqrt(__x), -__tenon_compare_product(sqrt(__x), sqrt(__x), __x));
}

/// The sign of x * y + z - `__nearest`, where the product neither overflows nor underflows.
__TENON_INLINE int __tenon_fma_error(double __x, double __y, double __z, double __nearest) {
  __TENON_EXACTLY
  const double __high = __x * __y;
  const double __low = fma(__x, __y, -__high);
  const double __addend = __z + __low;
  const double __missed = ((__high + __addend) - __nearest) + __tenon_sum_error(__high, __addend);
  return __tenon_compare(__missed + __tenon_sum_error(__z, __low), 0.0);
}

template <class _T>
__device__ _T __tenon_fma(__tenon_rounding __mode, _T __x, _T __y, _T __z) {
  __TENON_EXACTLY
  const _T __nearest = fma(__x, __y, __z);
  if (!isfinite(__x) || !isfinite(__y) || !isfinite(__z)) return __nearest;
  if (isinf(__nearest)) return __tenon_direct(__mode, __nearest, __nearest > 0 ? -1 : 1);
  const int __sign = __tenon_compare_product(__x, __y, -__z);
  if (__sign == 0) return __mode == __tenon_rd ? -fma(-__x, __y, -__z) : __nearest;
  // Where the addend vanishes, or cancels the result exactly, one comparison tells. Otherwise the terms are scaled.
  if (__z == 0 || __nearest == __z || __nearest == 0) {
    return __tenon_direct(__mode, __nearest,
                          __nearest == 0 ? __sign : __tenon_compare_product(__x, __y, __nearest - __z));
  }
  const double __product = fabs((double)__x * __y);
  const double __scale = __product < 0x1p-900 ? 0x1p200 : isinf(__product) ? 0.25 : 1;
  return __tenon_direct(__mode, __nearest, __tenon_fma_error(__x * __scale, __y, __z * __scale, __nearest * __scale));
}

#define __TENON_ARITHMETIC(suffix, mode, T, letter, fused)                                            \
  __TENON_INLINE T __##letter##add##suffix(T __x, T __y) { return __tenon_add(mode, __x, __y); }      \
  __TENON_INLINE T __##letter##sub##suffix(T __x, T __y) { return __tenon_add(mode, __x, -__y); }     \
  __TENON_INLINE T __##letter##mul##suffix(T __x, T __y) { return __tenon_multiply(mode, __x, __y); } \
  __TENON_INLINE T __##letter##div##suffix(T __x, T __y) { return __tenon_divide(mode, __x, __y); }   \
  __TENON_INLINE T __##letter##rcp##suffix(T __x) { return __tenon_divide<T>(mode, 1, __x); }         \
  __TENON_INLINE T __##letter##sqrt##suffix(T __x) { return __tenon_root(mode, __x); }                \
  __TENON_INLINE T fused##suffix(T __x, T __y, T __z) { return __tenon_fma(mode, __x, __y, __z); }
__TENON_EACH_ROUNDING(__TENON_ARITHMETIC, float, f, __fmaf)
__TENON_EACH_ROUNDING(__TENON_ARITHMETIC, double, d, __fma)
#define __fmaf_ieee_rn __fmaf_rn
#define __fmaf_ieee_rz __fmaf_rz
#define __fmaf_ieee_ru __fmaf_ru
#define __fmaf_ieee_rd __fmaf_rd
__TENON_INLINE float __frsqrt_rn(float __x) { return 1 / sqrt((double)__x); }

#define __TENON_TO_FLOATING(suffix, mode, name, From, To)                         \
  __TENON_INLINE To __##name##2##To##suffix(From __x) {                           \
    return __tenon_direct(mode, (To)__x, __tenon_conversion_error(__x, (To)__x)); \
  }
#define __TENON_CONVERSIONS(suffix, mode, name, Integer, Floating) \
  __TENON_TO_FLOATING(suffix, mode, name, Integer, Floating)       \
  __TENON_INLINE Integer __##Floating##2##name##suffix(Floating __x) { return __tenon_round_to_whole(mode, __x); }
#define __TENON_ALL_CONVERSIONS(Floating)                              \
  __TENON_EACH_ROUNDING(__TENON_CONVERSIONS, int, int, Floating)       \
  __TENON_EACH_ROUNDING(__TENON_CONVERSIONS, uint, unsigned, Floating) \
  __TENON_EACH_ROUNDING(__TENON_CONVERSIONS, ll, long long, Floating)  \
  __TENON_EACH_ROUNDING(__TENON_CONVERSIONS, ull, unsigned long long, Floating)
__TENON_ALL_CONVERSIONS(float)
__TENON_ALL_CONVERSIONS(double)
__TENON_EACH_ROUNDING(__TENON_TO_FLOATING, double, double, float)
