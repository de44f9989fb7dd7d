// Complex numbers as pairs of floats or doubles.
#pragma once

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __TENON_COMPLEX(C, T, f)                                                                                      \
  __TENON_INLINE C make_##C(T __re, T __im) { return {__re, __im}; }                                                  \
  __TENON_INLINE T cuCreal##f(C __a) { return __a.x; }                                                                \
  __TENON_INLINE T cuCimag##f(C __a) { return __a.y; }                                                                \
  __TENON_INLINE T cuCabs##f(C __a) { return hypot(__a.x, __a.y); }                                                   \
  __TENON_INLINE C cuConj##f(C __a) { return {__a.x, -__a.y}; }                                                       \
  __TENON_INLINE C cuCadd##f(C __a, C __b) { return {__a.x + __b.x, __a.y + __b.y}; }                                 \
  __TENON_INLINE C cuCsub##f(C __a, C __b) { return {__a.x - __b.x, __a.y - __b.y}; }                                 \
  __TENON_INLINE C cuCmul##f(C __a, C __b) { return {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x}; } \
  __TENON_INLINE C cuCfma##f(C __a, C __b, C __c) { return cuCadd##f(cuCmul##f(__a, __b), __c); }                     \
  __TENON_INLINE C cuCdiv##f(C __a, C __b) {                                                                          \
    /* Scaled, so that the divisor's square stays in range. */                                                        \
    const T __size = fabs(__b.x) + fabs(__b.y);                                                                       \
    const C __unit = {__b.x / __size, -__b.y / __size};                                                               \
    const C __product = cuCmul##f({__a.x / __size, __a.y / __size}, __unit);                                          \
    const T __square = __unit.x * __unit.x + __unit.y * __unit.y;                                                     \
    return {__product.x / __square, __product.y / __square};                                                          \
  }
__TENON_COMPLEX(cuFloatComplex, float, f)
__TENON_COMPLEX(cuDoubleComplex, double, )

__TENON_INLINE cuComplex make_cuComplex(float __re, float __im) { return {__re, __im}; }
__TENON_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) { return {__a.x, __a.y}; }
__TENON_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) { return {(float)__a.x, (float)__a.y}; }
