// The math functions that many kernels use. Most are other names for an LLVM intrinsic or an OpenCL C built-in.
#pragma once

#define __TENON_ALIAS(R, name, target, ...) __device__ R name(__VA_ARGS__) __asm(target);

/// Declares `namef` and the two overloads of `name`.
#define __TENON_MATH(name, PARAMETERS, float_symbol, double_symbol)           \
  extern "C" __device__ float name##f(PARAMETERS(float)) __asm(float_symbol); \
  extern "C" __device__ double name(PARAMETERS(double)) __asm(double_symbol); \
  __device__ float name(PARAMETERS(float)) __asm(float_symbol);
#define __TENON_ONE(T) T
#define __TENON_TWO(T) T, T
#define __TENON_THREE(T) T, T, T
#define __TENON_AND_INT(T) T, int

#define __TENON_INTRINSIC(name, intrinsic, PARAMETERS) \
  __TENON_MATH(name, PARAMETERS, "llvm." #intrinsic ".f32", "llvm." #intrinsic ".f64")
// A mangled name starts with the length of the plain one.
#define __TENON_BUILTIN1(name, length) __TENON_MATH(name, __TENON_ONE, "_Z" #length #name "f", "_Z" #length #name "d")
#define __TENON_BUILTIN2(name, length) __TENON_MATH(name, __TENON_TWO, "_Z" #length #name "ff", "_Z" #length #name "dd")

__TENON_INTRINSIC(ceil, ceil, __TENON_ONE)
__TENON_INTRINSIC(copysign, copysign, __TENON_TWO)
__TENON_INTRINSIC(fabs, fabs, __TENON_ONE)
__TENON_INTRINSIC(floor, floor, __TENON_ONE)
__TENON_INTRINSIC(fma, fma, __TENON_THREE)
__TENON_INTRINSIC(fmax, maxnum, __TENON_TWO)
__TENON_INTRINSIC(fmin, minnum, __TENON_TWO)
__TENON_INTRINSIC(nearbyint, rint, __TENON_ONE)
__TENON_INTRINSIC(rint, rint, __TENON_ONE)
__TENON_INTRINSIC(round, round, __TENON_ONE)
__TENON_INTRINSIC(sqrt, sqrt, __TENON_ONE)
__TENON_INTRINSIC(trunc, trunc, __TENON_ONE)

__TENON_BUILTIN1(acos, 4)
__TENON_BUILTIN1(acosh, 5)
__TENON_BUILTIN1(asin, 4)
__TENON_BUILTIN1(asinh, 5)
__TENON_BUILTIN1(atan, 4)
__TENON_BUILTIN1(atanh, 5)
__TENON_BUILTIN1(cbrt, 4)
__TENON_BUILTIN1(cos, 3)
__TENON_BUILTIN1(cosh, 4)
__TENON_BUILTIN1(cospi, 5)
__TENON_BUILTIN1(erf, 3)
__TENON_BUILTIN1(erfc, 4)
__TENON_BUILTIN1(exp, 3)
__TENON_BUILTIN1(exp10, 5)
__TENON_BUILTIN1(exp2, 4)
__TENON_BUILTIN1(expm1, 5)
__TENON_BUILTIN1(lgamma, 6)
__TENON_BUILTIN1(log, 3)
__TENON_BUILTIN1(log10, 5)
__TENON_BUILTIN1(log1p, 5)
__TENON_BUILTIN1(log2, 4)
__TENON_BUILTIN1(logb, 4)
__TENON_BUILTIN1(rsqrt, 5)
__TENON_BUILTIN1(sin, 3)
__TENON_BUILTIN1(sinh, 4)
__TENON_BUILTIN1(sinpi, 5)
__TENON_BUILTIN1(tan, 3)
__TENON_BUILTIN1(tanh, 4)
__TENON_BUILTIN1(tgamma, 6)
__TENON_BUILTIN2(atan2, 5)
__TENON_BUILTIN2(fdim, 4)
__TENON_BUILTIN2(fmod, 4)
__TENON_BUILTIN2(hypot, 5)
__TENON_BUILTIN2(nextafter, 9)
__TENON_BUILTIN2(pow, 3)
__TENON_BUILTIN2(remainder, 9)
__TENON_MATH(ldexp, __TENON_AND_INT, "_Z5ldexpfi", "_Z5ldexpdi")

__TENON_INLINE float pow(float __x, int __n) { return powf(__x, __n); }
__TENON_INLINE double pow(double __x, int __n) { return pow(__x, (double)__n); }

#define __TENON_FLOATING(T)                                               \
  __TENON_INLINE bool isnan(T __x) { return __x != __x; }                 \
  __TENON_INLINE bool isinf(T __x) { return __builtin_isinf(__x); }       \
  __TENON_INLINE bool isfinite(T __x) { return __builtin_isfinite(__x); } \
  __TENON_INLINE bool signbit(T __x) { return __builtin_signbit(__x); }   \
  __TENON_INLINE T abs(T __x) { return fabs(__x); }                       \
  __TENON_INLINE void sincos(T __x, T* __sine, T* __cosine) {             \
    *__sine = sin(__x);                                                   \
    *__cosine = cos(__x);                                                 \
  }
__TENON_FLOATING(float)
__TENON_FLOATING(double)
__TENON_INLINE void sincosf(float __x, float* __sine, float* __cosine) { sincos(__x, __sine, __cosine); }

// Where signed and unsigned operands meet, both count as unsigned.
#define __TENON_ORDER(R, A, B, less, greater) \
  __device__ R min(A, B) __asm("llvm." less); \
  __device__ R max(A, B) __asm("llvm." greater);
#define __TENON_INTEGER(T, bits)                                                \
  __TENON_ORDER(T, T, T, "smin." bits, "smax." bits)                            \
  __TENON_ORDER(unsigned T, unsigned T, unsigned T, "umin." bits, "umax." bits) \
  __TENON_ORDER(unsigned T, T, unsigned T, "umin." bits, "umax." bits)          \
  __TENON_ORDER(unsigned T, unsigned T, T, "umin." bits, "umax." bits)          \
  __TENON_INLINE T abs(T __x) { return __builtin_elementwise_abs(__x); }
__TENON_INTEGER(int, "i32")
__TENON_INTEGER(long, "i64")
__TENON_INTEGER(long long, "i64")
__TENON_ORDER(float, float, float, "minnum.f32", "maxnum.f32")
__TENON_ORDER(double, double, double, "minnum.f64", "maxnum.f64")
__TENON_INLINE double min(float __x, double __y) { return fmin((double)__x, __y); }
__TENON_INLINE double min(double __x, float __y) { return fmin(__x, (double)__y); }
__TENON_INLINE double max(float __x, double __y) { return fmax((double)__x, __y); }
__TENON_INLINE double max(double __x, float __y) { return fmax(__x, (double)__y); }

/// The nearest value that an integer of fewer than 32 bits can hold.
template <class _Part>
__device__ int __tenon_saturate(int __x) {
  constexpr int __lowest = __is_signed(_Part) ? -(1 << (8 * sizeof(_Part) - 1)) : 0;
  return min(max(__x, __lowest), __lowest + (1 << 8 * sizeof(_Part)) - 1);
}

// The fast approximations are the accurate functions here.
#define __TENON_FAST(name, length) __TENON_ALIAS(float, __##name##f, "_Z" #length #name "f", float)
__TENON_FAST(cos, 3)
__TENON_FAST(exp, 3)
__TENON_FAST(exp10, 5)
__TENON_FAST(log, 3)
__TENON_FAST(log10, 5)
__TENON_FAST(log2, 4)
__TENON_FAST(sin, 3)
__TENON_FAST(tan, 3)
__TENON_FAST(tanh, 4)
__TENON_ALIAS(float, __powf, "_Z3powff", float, float)
__TENON_INLINE void __sincosf(float __x, float* __sine, float* __cosine) { sincos(__x, __sine, __cosine); }
__TENON_INLINE float __fdividef(float __x, float __y) { return __x / __y; }
__TENON_INLINE float __saturatef(float __x) { return __x > 0 ? __x < 1 ? __x : 1 : 0; }
