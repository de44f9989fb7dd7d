// Rounding to and from a 16-bit floating-point format, whose `__widen` is exact and whose `__narrow` rounds to nearest.
#pragma once

#include <tenon_cuda/directed.h>

/// Of the two values around an inexact result, the one whose last bit is set. Rounding that again, to a much narrower
/// type, gives what rounding the exact result once would.
__TENON_INLINE float __tenon_to_odd(float __nearest, int __error) {
  return __int_as_float(__tenon_direct_bits(__tenon_rz, __float_as_int(__nearest), __error) | (__error != 0));
}
__TENON_INLINE double __tenon_to_odd(double __nearest, int __error) {
  return __longlong_as_double(__tenon_direct_bits(__tenon_rz, __double_as_longlong(__nearest), __error) |
                              (__error != 0));
}

template <class _Format, __tenon_rounding _Mode = __tenon_rn, class _T>
__device__ unsigned short __tenon_narrow(_T __x) {
  float __single = __x;
  if constexpr (!__is_same(_T, float)) __single = __tenon_to_odd(__single, __tenon_conversion_error(__x, __single));
  short __bits = _Format::__narrow(__single);
  if constexpr (_Mode != __tenon_rn) {
    __bits = __tenon_direct_bits(_Mode, __bits, __tenon_compare(__single, _Format::__widen((unsigned short)__bits)));
  }
  return isnan(__single) ? 0x7fff : __bits;
}

template <class _Format, class _T = typename _Format::__product>
__device__ unsigned short __tenon_narrow_fma(float __x, float __y, float __z) {
  const _T __product = (_T)__x * __y;
  return __tenon_narrow<_Format>(
      __tenon_to_odd(__product + __z, __tenon_compare<_T>(__tenon_sum_error<_T>(__product, __z), 0)));
}

/// Saturates at the integer's own range, however small.
template <class _Integer>
__device__ _Integer __tenon_to_integer(__tenon_rounding __mode, float __x) {
  const float __whole = __tenon_round_to_whole(__mode, __x);
  if constexpr (sizeof(_Integer) < 4) {
    return __tenon_saturate<_Integer>((int)__whole);
  } else {
    return __whole;
  }
}
