// The arithmetic of the types in narrow_types.h, which includes this. A float has more than twice their precision, so
// rounding its sum, product, quotient or root again is exact.

// Each `value` is an expression in the floats __x and __y.
#define __TENON_UNARY(name, pair_name, value)              \
  __TENON_INLINE __TENON_SCALAR name(__TENON_SCALAR __a) { \
    const float __x = __TENON_WIDE(__a);                   \
    return __TENON_NARROW(value);                          \
  }                                                        \
  __TENON_INLINE __TENON_PAIR pair_name(__TENON_PAIR __a) { return {name(__a.x), name(__a.y)}; }
#define __TENON_BINARY(name, pair_name, value)                                 \
  __TENON_INLINE __TENON_SCALAR name(__TENON_SCALAR __a, __TENON_SCALAR __b) { \
    const float __x = __TENON_WIDE(__a), __y = __TENON_WIDE(__b);              \
    return __TENON_NARROW(value);                                              \
  }                                                                            \
  __TENON_INLINE __TENON_PAIR pair_name(__TENON_PAIR __a, __TENON_PAIR __b) {  \
    return {name(__a.x, __b.x), name(__a.y, __b.y)};                           \
  }
#define __TENON_FUSED(suffix, value)                                                                              \
  __TENON_INLINE __TENON_SCALAR __hfma##suffix(__TENON_SCALAR __a, __TENON_SCALAR __b, __TENON_SCALAR __c) {      \
    const __TENON_SCALAR __sum =                                                                                  \
        __TENON_RAW{__tenon_narrow_fma<__TENON_FORMAT>(__TENON_WIDE(__a), __TENON_WIDE(__b), __TENON_WIDE(__c))}; \
    return value;                                                                                                 \
  }                                                                                                               \
  __TENON_INLINE __TENON_PAIR __hfma2##suffix(__TENON_PAIR __a, __TENON_PAIR __b, __TENON_PAIR __c) {             \
    return {__hfma##suffix(__a.x, __b.x, __c.x), __hfma##suffix(__a.y, __b.y, __c.y)};                            \
  }

__TENON_UNARY(__habs, __habs2, fabs(__x))
__TENON_UNARY(__hneg, __hneg2, -__x)
__TENON_BINARY(__hadd, __hadd2, __x + __y)
__TENON_BINARY(__hsub, __hsub2, __x - __y)
__TENON_BINARY(__hmul, __hmul2, __x* __y)
__TENON_BINARY(__hdiv, __h2div, __x / __y)
// Of two zeros, the negative one is the less.
__TENON_BINARY(__hmax, __hmax2, __x == __y && signbit(__y) ? __x : __x == __y ? __y : fmax(__x, __y))
__TENON_BINARY(__hmin, __hmin2, __x == __y && signbit(__y) ? __y : __x == __y ? __x : fmin(__x, __y))
__TENON_FUSED(, __sum)

#define __TENON_NARROW_MATH(name) __TENON_UNARY(h##name, h2##name, name(__x))
__TENON_NARROW_MATH(exp)
__TENON_NARROW_MATH(log)
__TENON_NARROW_MATH(rsqrt)
__TENON_NARROW_MATH(sqrt)

#define __TENON_COMPARISON(name, relation)                                \
  __TENON_INLINE bool __h##name(__TENON_SCALAR __a, __TENON_SCALAR __b) { \
    return __TENON_WIDE(__a) relation __TENON_WIDE(__b);                  \
  }
__TENON_COMPARISON(eq, ==)
__TENON_COMPARISON(neu, !=)
__TENON_COMPARISON(lt, <)
__TENON_COMPARISON(le, <=)
__TENON_COMPARISON(gt, >)
__TENON_COMPARISON(ge, >=)
__TENON_INLINE bool __hisnan(__TENON_SCALAR __a) { return __hneu(__a, __a); }
__TENON_INLINE int __hisinf(__TENON_SCALAR __a) { return __builtin_isinf_sign(__TENON_WIDE(__a)); }

#define __TENON_OPERATOR(T, sign, function)                                                 \
  __TENON_INLINE T operator sign(const T& __a, const T& __b) { return function(__a, __b); } \
  __TENON_INLINE T& operator sign## = (T & __a, const T& __b) { return __a = function(__a, __b); }
#define __TENON_STEP(T, sign, function, one)                                   \
  __TENON_INLINE T& operator sign(T& __a) { return __a = function(__a, one); } \
  __TENON_INLINE T operator sign(T& __a, int) {                                \
    const T __before = __a;                                                    \
    sign __a;                                                                  \
    return __before;                                                           \
  }
#define __TENON_OPERATORS(T, two, divide, one, RELATION)                \
  __TENON_OPERATOR(T, +, __hadd##two)                                   \
  __TENON_OPERATOR(T, -, __hsub##two)                                   \
  __TENON_OPERATOR(T, *, __hmul##two)                                   \
  __TENON_OPERATOR(T, /, divide)                                        \
  __TENON_STEP(T, ++, __hadd##two, one)                                 \
  __TENON_STEP(T, --, __hsub##two, one)                                 \
  __TENON_INLINE T operator+(const T& __a) { return __a; }              \
  __TENON_INLINE T operator-(const T& __a) { return __hneg##two(__a); } \
  RELATION(==, __heq) RELATION(!=, __hneu) RELATION(<, __hlt) RELATION(<=, __hle) RELATION(>, __hgt) RELATION(>=, __hge)
#define __TENON_SCALAR_RELATION(sign, function) \
  __TENON_INLINE bool operator sign(const __TENON_SCALAR& __a, const __TENON_SCALAR& __b) { return function(__a, __b); }
#define __TENON_PAIR_RELATION(sign, function)                                           \
  __TENON_INLINE bool operator sign(const __TENON_PAIR& __a, const __TENON_PAIR& __b) { \
    return function(__a.x, __b.x) && function(__a.y, __b.y);                            \
  }
#ifdef __TENON_SCALAR_OPERATORS
__TENON_OPERATORS(__TENON_SCALAR, , __hdiv, __TENON_NARROW(1), __TENON_SCALAR_RELATION)
#endif
#ifdef __TENON_PAIR_OPERATORS
__TENON_OPERATORS(__TENON_PAIR, 2, __h2div, __TENON_SPLAT(__TENON_NARROW(1)), __TENON_PAIR_RELATION)
#endif

__TENON_EACH_SHUFFLE(__TENON_SHUFFLE, __TENON_INLINE, __TENON_SCALAR, __x)
__TENON_EACH_SHUFFLE(__TENON_SHUFFLE, __TENON_INLINE, __TENON_PAIR, __x)

#define __TENON_NARROW_ATOMIC(T, Bits, add)                                                              \
  __TENON_INLINE T atomicAdd(T* __p, T __a) {                                                            \
    return __builtin_bit_cast(T, __tenon_update((Bits*)__p, [=](Bits __old) {                            \
                                return __builtin_bit_cast(Bits, add(__builtin_bit_cast(T, __old), __a)); \
                              }));                                                                       \
  }
__TENON_NARROW_ATOMIC(__TENON_SCALAR, unsigned short, __hadd)
__TENON_NARROW_ATOMIC(__TENON_PAIR, unsigned, __hadd2)

#define __TENON_VARIANTS(name, value)                    \
  __TENON_BINARY(__h##name##_rn, __h##name##2_rn, value) \
  __TENON_BINARY(__h##name##_sat, __h##name##2_sat, __saturatef(value))
__TENON_VARIANTS(add, __x + __y)
__TENON_VARIANTS(sub, __x - __y)
__TENON_VARIANTS(mul, __x* __y)
__TENON_BINARY(__hmax_nan, __hmax2_nan, isnan(__x) || isnan(__y) ? __x + __y : __TENON_WIDE(__hmax(__a, __b)))
__TENON_BINARY(__hmin_nan, __hmin2_nan, isnan(__x) || isnan(__y) ? __x + __y : __TENON_WIDE(__hmin(__a, __b)))
__TENON_FUSED(_sat, __TENON_NARROW(__saturatef(__TENON_WIDE(__sum))))
__TENON_FUSED(_relu, __hmax_nan(__sum, __TENON_RAW{0}))
__TENON_INLINE __TENON_PAIR __hcmadd(__TENON_PAIR __a, __TENON_PAIR __b, __TENON_PAIR __c) {
  return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)), __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

__TENON_NARROW_MATH(ceil)
__TENON_NARROW_MATH(cos)
__TENON_NARROW_MATH(exp10)
__TENON_NARROW_MATH(exp2)
__TENON_NARROW_MATH(floor)
__TENON_NARROW_MATH(log10)
__TENON_NARROW_MATH(log2)
__TENON_NARROW_MATH(rint)
__TENON_NARROW_MATH(sin)
__TENON_NARROW_MATH(tanh)
__TENON_NARROW_MATH(trunc)
__TENON_UNARY(hrcp, h2rcp, 1 / __x)
__TENON_UNARY(htanh_approx, h2tanh_approx, tanh(__x))

#define __TENON_PAIR_COMPARISON(name)                                                          \
  __TENON_INLINE __TENON_PAIR __h##name##2(__TENON_PAIR __a, __TENON_PAIR __b) {               \
    return {__TENON_NARROW(__h##name(__a.x, __b.x)), __TENON_NARROW(__h##name(__a.y, __b.y))}; \
  }                                                                                            \
  __TENON_INLINE unsigned __h##name##2_mask(__TENON_PAIR __a, __TENON_PAIR __b) {              \
    return __h##name(__a.x, __b.x) * 0xffffu | __h##name(__a.y, __b.y) * 0xffff0000u;          \
  }                                                                                            \
  __TENON_INLINE bool __hb##name##2(__TENON_PAIR __a, __TENON_PAIR __b) { return __h##name##2_mask(__a, __b) == ~0u; }
// Defines `name` as the opposite of `other`, and the forms of both for pairs.
#define __TENON_OPPOSITES(name, other)                                                                    \
  __TENON_INLINE bool __h##name(__TENON_SCALAR __a, __TENON_SCALAR __b) { return !__h##other(__a, __b); } \
  __TENON_PAIR_COMPARISON(name) __TENON_PAIR_COMPARISON(other)
__TENON_INLINE bool __hne(__TENON_SCALAR __a, __TENON_SCALAR __b) { return __hlt(__a, __b) || __hgt(__a, __b); }
__TENON_OPPOSITES(equ, ne)
__TENON_OPPOSITES(geu, lt)
__TENON_OPPOSITES(gtu, le)
__TENON_OPPOSITES(leu, gt)
__TENON_OPPOSITES(ltu, ge)
__TENON_PAIR_COMPARISON(eq)
__TENON_PAIR_COMPARISON(neu)
__TENON_INLINE __TENON_PAIR __hisnan2(__TENON_PAIR __a) { return __hneu2(__a, __a); }
