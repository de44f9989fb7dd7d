// Directed rounding, without the processor's rounding mode: take the nearest value, and step if it lies on the wrong
// side of the exact one.
#pragma once

enum __tenon_rounding { __tenon_rn, __tenon_rz, __tenon_ru, __tenon_rd };

/// Calls `F(suffix, mode, ...)`.
#define __TENON_EACH_ROUNDING(F, ...) \
  F(_rn, __tenon_rn, __VA_ARGS__)     \
  F(_rz, __tenon_rz, __VA_ARGS__) F(_ru, __tenon_ru, __VA_ARGS__) F(_rd, __tenon_rd, __VA_ARGS__)

/// -1, 0 or 1, and 0 for a NaN.
template <class _T>
__device__ int __tenon_compare(_T __x, _T __y) {
  return (__x > __y) - (__x < __y);
}

/// `__bits` holds the nearest value, and `__error` is the sign of the exact value less that.
template <class _Bits>
__device__ _Bits __tenon_direct_bits(__tenon_rounding __mode, _Bits __bits, int __error) {
  const int __outward = __bits < 0 ? -__error : __error;
  const bool __steps = __mode == __tenon_rz   ? __outward < 0
                       : __mode == __tenon_ru ? __error > 0
                                              : __mode == __tenon_rd && __error < 0;
  return __steps ? __bits + __outward : __bits;
}
__TENON_INLINE float __tenon_direct(__tenon_rounding __mode, float __nearest, int __error) {
  return __int_as_float(__tenon_direct_bits(__mode, __float_as_int(__nearest), __error));
}
__TENON_INLINE double __tenon_direct(__tenon_rounding __mode, double __nearest, int __error) {
  return __longlong_as_double(__tenon_direct_bits(__mode, __double_as_longlong(__nearest), __error));
}

/// The sign of `__x` less `__nearest`, which is `__x` converted to a floating type.
template <class _From, class _To>
__device__ int __tenon_conversion_error(_From __x, _To __nearest) {
  if constexpr (__is_integral(_From)) {
    if (__nearest >= (__is_signed(_From) ? 1.0 : 2.0) * (1UL << (8 * sizeof __x - 1))) return -1;
  }
  return __tenon_compare(__x, (_From)__nearest);
}

/// What rounding the sum lost.
template <class _T>
__device__ _T __tenon_sum_error(_T __x, _T __y) {
  const bool __is_ordered = fabs(__x) >= fabs(__y);
  return (__is_ordered ? __y : __x) - ((__x + __y) - (__is_ordered ? __x : __y));
}

template <class _T>
__device__ _T __tenon_round_to_whole(__tenon_rounding __mode, _T __x) {
  return __mode == __tenon_rn   ? rint(__x)
         : __mode == __tenon_rz ? trunc(__x)
         : __mode == __tenon_ru ? ceil(__x)
                                : floor(__x);
}
