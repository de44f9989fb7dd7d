// Math functions for integers and mixed types, as <cmath> has them. Without these such calls are ambiguous.
#pragma once

// The type in which such arguments meet: float if all are floats, else double.
__device__ float __tenon_real(float);
__device__ double __tenon_real(double), __tenon_real(int), __tenon_real(unsigned), __tenon_real(long),
    __tenon_real(unsigned long), __tenon_real(long long), __tenon_real(unsigned long long);
template <class _T, class _U>
__device__ auto __tenon_real(_T __x, _U __y) -> decltype(__tenon_real(__x) + __tenon_real(__y));
template <class _T, class _U, class _V>
__device__ auto __tenon_real(_T __x, _U __y, _V __z) -> decltype(__tenon_real(__x, __y) + __tenon_real(__z));

#define __TENON_PROMOTE(name)                                           \
  template <class... _T, class _Real = decltype(__tenon_real(_T()...))> \
  __device__ auto name(_T... __x) -> decltype(name((_Real)__x...)) {    \
    return name((_Real)__x...);                                         \
  }

__TENON_PROMOTE(acos)
__TENON_PROMOTE(acosh)
__TENON_PROMOTE(asin)
__TENON_PROMOTE(asinh)
__TENON_PROMOTE(atan)
__TENON_PROMOTE(atan2)
__TENON_PROMOTE(atanh)
__TENON_PROMOTE(cbrt)
__TENON_PROMOTE(ceil)
__TENON_PROMOTE(copysign)
__TENON_PROMOTE(cos)
__TENON_PROMOTE(cosh)
__TENON_PROMOTE(cospi)
__TENON_PROMOTE(erf)
__TENON_PROMOTE(erfc)
__TENON_PROMOTE(exp)
__TENON_PROMOTE(exp10)
__TENON_PROMOTE(exp2)
__TENON_PROMOTE(expm1)
__TENON_PROMOTE(fabs)
__TENON_PROMOTE(fdim)
__TENON_PROMOTE(floor)
__TENON_PROMOTE(fma)
__TENON_PROMOTE(fmax)
__TENON_PROMOTE(fmin)
__TENON_PROMOTE(fmod)
__TENON_PROMOTE(hypot)
__TENON_PROMOTE(ilogb)
__TENON_PROMOTE(isfinite)
__TENON_PROMOTE(isinf)
__TENON_PROMOTE(isnan)
__TENON_PROMOTE(lgamma)
__TENON_PROMOTE(llrint)
__TENON_PROMOTE(llround)
__TENON_PROMOTE(log)
__TENON_PROMOTE(log10)
__TENON_PROMOTE(log1p)
__TENON_PROMOTE(log2)
__TENON_PROMOTE(logb)
__TENON_PROMOTE(lrint)
__TENON_PROMOTE(lround)
__TENON_PROMOTE(nearbyint)
__TENON_PROMOTE(nextafter)
__TENON_PROMOTE(pow)
__TENON_PROMOTE(remainder)
__TENON_PROMOTE(rint)
__TENON_PROMOTE(round)
__TENON_PROMOTE(rsqrt)
__TENON_PROMOTE(signbit)
__TENON_PROMOTE(sin)
__TENON_PROMOTE(sinh)
__TENON_PROMOTE(sinpi)
__TENON_PROMOTE(sqrt)
__TENON_PROMOTE(tan)
__TENON_PROMOTE(tanh)
__TENON_PROMOTE(tgamma)
__TENON_PROMOTE(trunc)

#define __TENON_PROMOTE_FIRST(name, Second)                       \
  template <class _T, class _Real = decltype(__tenon_real(_T()))> \
  __device__ _Real name(_T __x, Second __y) {                     \
    return name((_Real)__x, __y);                                 \
  }
__TENON_PROMOTE_FIRST(frexp, int*)
__TENON_PROMOTE_FIRST(ldexp, int)
__TENON_PROMOTE_FIRST(scalbn, int)
