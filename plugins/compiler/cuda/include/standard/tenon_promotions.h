// Math functions for integers and mixed types, as <cmath> has them. Without these such calls are ambiguous.
#pragma once

/// Has a `__type` for the results of arithmetic alone.
template <class _T>
struct __tenon_real {};
#define __TENON_REAL(T, Real) \
  template <>                 \
  struct __tenon_real<T> {    \
    typedef Real __type;      \
  };
__TENON_REAL(float, float)
__TENON_REAL(double, double)
__TENON_REAL(int, double)
__TENON_REAL(unsigned, double)
__TENON_REAL(long, double)
__TENON_REAL(unsigned long, double)
__TENON_REAL(long long, double)
__TENON_REAL(unsigned long long, double)

#define __TENON_PROMOTE1(name)                                                         \
  template <class _T, class _Real = typename __tenon_real<decltype(_T() + 0)>::__type> \
  __device__ _Real name(_T __x) {                                                      \
    return name((_Real)__x);                                                           \
  }
#define __TENON_PROMOTE2(name)                                                                      \
  template <class _T, class _U, class _Real = typename __tenon_real<decltype(_T() + _U())>::__type> \
  __device__ _Real name(_T __x, _U __y) {                                                           \
    return name((_Real)__x, (_Real)__y);                                                            \
  }

__TENON_PROMOTE1(acos)
__TENON_PROMOTE1(asin)
__TENON_PROMOTE1(atan)
__TENON_PROMOTE1(cbrt)
__TENON_PROMOTE1(ceil)
__TENON_PROMOTE1(cos)
__TENON_PROMOTE1(cosh)
__TENON_PROMOTE1(erf)
__TENON_PROMOTE1(exp)
__TENON_PROMOTE1(exp2)
__TENON_PROMOTE1(fabs)
__TENON_PROMOTE1(floor)
__TENON_PROMOTE1(lgamma)
__TENON_PROMOTE1(log)
__TENON_PROMOTE1(log10)
__TENON_PROMOTE1(log1p)
__TENON_PROMOTE1(log2)
__TENON_PROMOTE1(round)
__TENON_PROMOTE1(rint)
__TENON_PROMOTE1(rsqrt)
__TENON_PROMOTE1(sin)
__TENON_PROMOTE1(sinh)
__TENON_PROMOTE1(sqrt)
__TENON_PROMOTE1(tan)
__TENON_PROMOTE1(tanh)
__TENON_PROMOTE1(tgamma)
__TENON_PROMOTE1(trunc)
__TENON_PROMOTE2(atan2)
__TENON_PROMOTE2(copysign)
__TENON_PROMOTE2(fmax)
__TENON_PROMOTE2(fmin)
__TENON_PROMOTE2(fmod)
__TENON_PROMOTE2(hypot)
__TENON_PROMOTE2(pow)
