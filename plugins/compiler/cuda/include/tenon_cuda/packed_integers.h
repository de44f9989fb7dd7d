// Intrinsics on the four bytes or two halves of a 32-bit word.
#pragma once

template <class _Part>
__device__ int __tenon_part(unsigned __word, int __index) {
  return (_Part)(__word >> 8 * sizeof(_Part) * __index);
}

/// Applies `__operation` to each pair of parts. The results are packed again, or added.
template <class _Part, bool _Adds, class _Operation>
__device__ unsigned __tenon_by_part(unsigned __x, unsigned __y, _Operation __operation) {
  constexpr int __bits = 8 * sizeof(_Part);
  unsigned __result = 0;
#pragma unroll
  for (int __i = 0; __i < 32 / __bits; ++__i) {
    const unsigned __value = __operation(__tenon_part<_Part>(__x, __i), __tenon_part<_Part>(__y, __i), _Part());
    __result += _Adds ? __value : __value % (1 << __bits) << __bits * __i;
  }
  return __result;
}

// `value` is an expression in the parts __a and __b, where __part has their type.
#define __TENON_PACKED_AS(name, Part, adds, value, ...)                                                  \
  __TENON_INLINE unsigned name(unsigned __x, unsigned __y __VA_ARGS__) {                                 \
    return __tenon_by_part<Part, adds>(__x, __y, [](auto __a, auto __b, auto __part) { return value; }); \
  }
#define __TENON_PACKED(name, sign, adds, ...)                    \
  __TENON_PACKED_AS(__v##name##2, sign short, adds, __VA_ARGS__) \
  __TENON_PACKED_AS(__v##name##4, sign char, adds, __VA_ARGS__)
#define __TENON_BOTH_SIGNS(name, adds, value) \
  __TENON_PACKED(name##s, signed, adds, value) __TENON_PACKED(name##u, unsigned, adds, value)
#define __TENON_SATURATED(value) __tenon_saturate<decltype(__part)>(value)

__TENON_PACKED(abs, signed, false, abs(__a), = 0)
__TENON_PACKED(absss, signed, false, __TENON_SATURATED(abs(__a)), = 0)
__TENON_PACKED(neg, signed, false, -__a, = 0)
__TENON_PACKED(negss, signed, false, __TENON_SATURATED(-__a), = 0)
__TENON_PACKED(add, unsigned, false, __a + __b)
__TENON_PACKED(addss, signed, false, __TENON_SATURATED(__a + __b))
__TENON_PACKED(addus, unsigned, false, __TENON_SATURATED(__a + __b))
__TENON_PACKED(sub, unsigned, false, __a - __b)
__TENON_PACKED(subss, signed, false, __TENON_SATURATED(__a - __b))
__TENON_PACKED(subus, unsigned, false, __TENON_SATURATED(__a - __b))
__TENON_PACKED(haddu, unsigned, false, (__a + __b) / 2)
__TENON_PACKED(cmpeq, unsigned, false, -(__a == __b))
__TENON_PACKED(cmpne, unsigned, false, -(__a != __b))
__TENON_PACKED(seteq, unsigned, false, __a == __b)
__TENON_PACKED(setne, unsigned, false, __a != __b)
__TENON_BOTH_SIGNS(absdiff, false, abs(__a - __b))
__TENON_BOTH_SIGNS(sad, true, abs(__a - __b))
__TENON_BOTH_SIGNS(avg, false, (__a + __b + (__a + __b >= 0)) >> 1)
__TENON_BOTH_SIGNS(max, false, max(__a, __b))
__TENON_BOTH_SIGNS(min, false, min(__a, __b))
#define __TENON_PACKED_COMPARISON(name, relation) \
  __TENON_BOTH_SIGNS(cmp##name, false, -(__a relation __b)) __TENON_BOTH_SIGNS(set##name, false, (__a relation __b))
__TENON_PACKED_COMPARISON(ge, >=)
__TENON_PACKED_COMPARISON(gt, >)
__TENON_PACKED_COMPARISON(le, <=)
__TENON_PACKED_COMPARISON(lt, <)

/// Adds the products of all parts of `__x` with as many bytes of `__y`, from byte `__first` on.
template <class _Part, class _Byte, class _X, class _Y>
__device__ unsigned __tenon_dot(_X __x, _Y __y, int __first, unsigned __sum) {
#pragma unroll
  for (int __i = 0; __i < 4 / sizeof(_Part); ++__i) {
    __sum += __tenon_part<_Part>(__builtin_bit_cast(unsigned, __x), __i) *
             __tenon_part<_Byte>(__builtin_bit_cast(unsigned, __y), __first + __i);
  }
  return __sum;
}

#define __TENON_DOT(name, sign, Part, first, X, Y)                    \
  __TENON_INLINE sign name(X __x, Y __y, sign __sum) {                \
    return __tenon_dot<sign Part, sign char>(__x, __y, first, __sum); \
  }
#define __TENON_DOTS(name, Part, first, Vector)                \
  __TENON_DOT(name, signed, Part, first, int, int)             \
  __TENON_DOT(name, signed, Part, first, Vector, char4)        \
  __TENON_DOT(name, unsigned, Part, first, unsigned, unsigned) \
  __TENON_DOT(name, unsigned, Part, first, u##Vector, uchar4)
__TENON_DOTS(__dp4a, char, 0, char4)
__TENON_DOTS(__dp2a_lo, short, 0, short2)
__TENON_DOTS(__dp2a_hi, short, 2, short2)

// The minima and maxima for dynamic programming, from the two-operand `pick` and `add` of a type.
#define __TENON_DYNAMIC(name, suffix, T, pick, add)                                                  \
  __TENON_INLINE T __vi##name##3_##suffix(T __x, T __y, T __z) { return pick(pick(__x, __y), __z); } \
  __TENON_INLINE T __viadd##name##_##suffix(T __x, T __y, T __z) { return pick((T)add(__x, __y), __z); }
#define __TENON_CLIPPED(name, suffix, T, pick, larger)                                              \
  __TENON_INLINE T __vi##name##_##suffix##_relu(T __x, T __y) { return larger(pick(__x, __y), 0); } \
  __TENON_INLINE T __vi##name##3_##suffix##_relu(T __x, T __y, T __z) {                             \
    return larger(__vi##name##3_##suffix(__x, __y, __z), 0);                                        \
  }                                                                                                 \
  __TENON_INLINE T __viadd##name##_##suffix##_relu(T __x, T __y, T __z) {                           \
    return larger(__viadd##name##_##suffix(__x, __y, __z), 0);                                      \
  }
#define __TENON_WHICH(name, letter, T)                                                                          \
  __TENON_INLINE T __vib##name##_##letter##32(T __x, T __y, bool* __is_first) {                                 \
    *__is_first = name(__x, __y) == __x;                                                                        \
    return name(__x, __y);                                                                                      \
  }                                                                                                             \
  __TENON_INLINE unsigned __vib##name##_##letter##16x2(unsigned __x, unsigned __y, bool* __high, bool* __low) { \
    const unsigned __picked = __v##name##letter##2(__x, __y);                                                   \
    *__high = (__picked ^ __x) >> 16 == 0;                                                                      \
    *__low = (__picked ^ __x) << 16 == 0;                                                                       \
    return __picked;                                                                                            \
  }
#define __TENON_WRAPPING_SUM(x, y) ((unsigned)x + y)
#define __TENON_ALL_DYNAMIC(name)                                  \
  __TENON_DYNAMIC(name, s32, int, name, __TENON_WRAPPING_SUM)      \
  __TENON_DYNAMIC(name, u32, unsigned, name, __TENON_WRAPPING_SUM) \
  __TENON_DYNAMIC(name, s16x2, unsigned, __v##name##s2, __vadd2)   \
  __TENON_DYNAMIC(name, u16x2, unsigned, __v##name##u2, __vadd2)   \
  __TENON_CLIPPED(name, s32, int, name, max)                       \
  __TENON_CLIPPED(name, s16x2, unsigned, __v##name##s2, __vmaxs2)  \
  __TENON_WHICH(name, s, int) __TENON_WHICH(name, u, unsigned)
__TENON_ALL_DYNAMIC(max)
__TENON_ALL_DYNAMIC(min)
