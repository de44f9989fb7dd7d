// A 16-bit floating-point type and its pair, with their conversions. fp16.h and bf16.h each include this
// once, with the macros that the end of this file takes back.
#include <tenon_cuda/narrow_rounding.h>

#define __TENON_FORMAT __TENON_NAME(__tenon_, _format)

struct __TENON_RAW {
  unsigned short x;
};
struct __align__(4) __TENON_RAW_PAIR {
  unsigned short x, y;
};

struct __TENON_SCALAR {
  using __format = __TENON_FORMAT;
  unsigned short __x;

  __TENON_SCALAR() = default;
  constexpr __TENON_SCALAR(const __TENON_RAW& __raw) : __x(__raw.x) {}
  __device__ operator __TENON_RAW() const volatile { return {__x}; }
  constexpr operator __TENON_RAW() const { return {__x}; }
  template <class = void>
  __device__ void operator=(const __TENON_SCALAR& __other) volatile {
    __x = __other.__x;
  }

#ifdef __TENON_CONVERTS
  template <class _T, class = char[__is_arithmetic(_T) || __is_enum(_T) ? 1 : -1]>
  __device__ __TENON_SCALAR(_T __value) : __x(__tenon_narrow<__TENON_FORMAT>(+__value)) {}
  /// From the other 16-bit type.
  template <class _T, class _Format = typename _T::__format, class = void>
  __device__ explicit __TENON_SCALAR(_T __value) : __TENON_SCALAR(_Format::__widen(__value.__x)) {}
  __device__ operator float() const { return __TENON_FORMAT::__widen(__x); }
  __device__ operator bool() const { return (__x & 0x7fff) != 0; }
#define __TENON_TRUNCATES(T) \
  __device__ operator T() const { return __tenon_to_integer<T>(__tenon_rz, __TENON_FORMAT::__widen(__x)); }
  __TENON_TRUNCATES(char)
  __TENON_TRUNCATES(signed char)
  __TENON_TRUNCATES(unsigned char)
  __TENON_TRUNCATES(short)
  __TENON_TRUNCATES(unsigned short)
  __TENON_TRUNCATES(int)
  __TENON_TRUNCATES(unsigned)
  __TENON_TRUNCATES(long)
  __TENON_TRUNCATES(unsigned long)
  __TENON_TRUNCATES(long long)
  __TENON_TRUNCATES(unsigned long long)
#endif
};

struct __align__(4) __TENON_PAIR {
  __TENON_SCALAR x, y;

  __TENON_PAIR() = default;
  constexpr __TENON_PAIR(const __TENON_SCALAR& __low, const __TENON_SCALAR& __high) : x(__low), y(__high) {}
  constexpr __TENON_PAIR(const __TENON_RAW_PAIR& __raw) : x(__TENON_RAW{__raw.x}), y(__TENON_RAW{__raw.y}) {}
  constexpr operator __TENON_RAW_PAIR() const { return {x.__x, y.__x}; }
};

__TENON_INLINE __TENON_SCALAR __TENON_NAME(__ushort_as_, )(unsigned short __bits) { return __TENON_RAW{__bits}; }
__TENON_INLINE __TENON_SCALAR __TENON_NAME(__short_as_, )(short __bits) { return __TENON_RAW{(unsigned short)__bits}; }
__TENON_INLINE unsigned short __TENON_NAME(__, _as_ushort)(__TENON_SCALAR __a) { return __a.__x; }
__TENON_INLINE short __TENON_NAME(__, _as_short)(__TENON_SCALAR __a) { return __a.__x; }

#define __TENON_WIDE(value) __TENON_NAME(__, 2float)(value)
#define __TENON_NARROW(value) __TENON_NAME(__float2, )(value)
__TENON_INLINE float __TENON_WIDE(__TENON_SCALAR __a) { return __TENON_FORMAT::__widen(__a.__x); }
__TENON_INLINE __TENON_SCALAR __TENON_NARROW(float __a) { return __TENON_RAW{__tenon_narrow<__TENON_FORMAT>(__a)}; }

#define __TENON_FROM(suffix, mode, name, T)                                \
  __TENON_INLINE __TENON_SCALAR __TENON_NAME(__##name##2, suffix)(T __a) { \
    return __TENON_RAW{__tenon_narrow<__TENON_FORMAT, mode>(__a)};         \
  }
#define __TENON_TO(suffix, mode, name, T)                                  \
  __TENON_INLINE T __TENON_NAME(__, 2##name##suffix)(__TENON_SCALAR __a) { \
    return __tenon_to_integer<T>(mode, __TENON_WIDE(__a));                 \
  }
__TENON_EACH_ROUNDING(__TENON_FROM, float, float)
__TENON_FROM(, __tenon_rn, double, double)

#define __TENON_BOTH_WAYS(...) __TENON_FROM(__VA_ARGS__) __TENON_TO(__VA_ARGS__)
__TENON_EACH_ROUNDING(__TENON_BOTH_WAYS, int, int)
__TENON_EACH_ROUNDING(__TENON_BOTH_WAYS, uint, unsigned)
__TENON_EACH_ROUNDING(__TENON_BOTH_WAYS, short, short)
__TENON_EACH_ROUNDING(__TENON_BOTH_WAYS, ushort, unsigned short)
__TENON_EACH_ROUNDING(__TENON_BOTH_WAYS, ll, long long)
__TENON_EACH_ROUNDING(__TENON_BOTH_WAYS, ull, unsigned long long)
__TENON_TO(_rz, __tenon_rz, char, signed char)
__TENON_TO(_rz, __tenon_rz, uchar, unsigned char)

__TENON_INLINE __TENON_PAIR __TENON_NAME(make_, 2)(__TENON_SCALAR __a, __TENON_SCALAR __b) { return {__a, __b}; }
__TENON_INLINE __TENON_PAIR __TENON_NAME(__halves2, 2)(__TENON_SCALAR __a, __TENON_SCALAR __b) { return {__a, __b}; }
__TENON_INLINE __TENON_PAIR __TENON_SPLAT(__TENON_SCALAR __a) { return {__a, __a}; }
__TENON_INLINE __TENON_PAIR __TENON_NAME(__float2, 2_rn)(float __a) { return __TENON_SPLAT(__TENON_NARROW(__a)); }
__TENON_INLINE __TENON_PAIR __TENON_NAME(__floats2, 2_rn)(float __a, float __b) {
  return {__TENON_NARROW(__a), __TENON_NARROW(__b)};
}
__TENON_INLINE __TENON_PAIR __TENON_NAME(__float22, 2_rn)(float2 __a) {
  return {__TENON_NARROW(__a.x), __TENON_NARROW(__a.y)};
}
__TENON_INLINE float2 __TENON_NAME(__, 22float2)(__TENON_PAIR __a) {
  return {__TENON_WIDE(__a.x), __TENON_WIDE(__a.y)};
}
__TENON_INLINE __TENON_PAIR __lowhigh2highlow(__TENON_PAIR __a) { return {__a.y, __a.x}; }

#define __TENON_PART(part, field)                                                                               \
  __TENON_INLINE float __##part##2float(__TENON_PAIR __a) { return __TENON_WIDE(__a.field); }                   \
  __TENON_INLINE __TENON_SCALAR __TENON_NAME(__##part##2, )(__TENON_PAIR __a) { return __a.field; }             \
  __TENON_INLINE __TENON_PAIR __TENON_NAME(__##part##2, 2)(__TENON_PAIR __a) { return {__a.field, __a.field}; } \
  __TENON_INLINE __TENON_PAIR __TENON_NAME(__##part##s2, 2)(__TENON_PAIR __a, __TENON_PAIR __b) {               \
    return {__a.field, __b.field};                                                                              \
  }
__TENON_PART(low, x)
__TENON_PART(high, y)

#include <tenon_cuda/narrow_functions.h>

#undef __TENON_NAME
#undef __TENON_SCALAR
#undef __TENON_PAIR
#undef __TENON_RAW
#undef __TENON_RAW_PAIR
#undef __TENON_SPLAT
#undef __TENON_CONVERTS
#undef __TENON_SCALAR_OPERATORS
#undef __TENON_PAIR_OPERATORS
