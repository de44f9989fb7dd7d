// The built-ins of cl_khr_fp16, computed in float, whose error is far inside a half's.

#define UP(n, x) convert_float##n(x)
#define DOWN(n, x) convert_half##n(x)

#define HALF1(n, name) \
  BUILTIN half##n name(half##n x) { return DOWN(n, name(UP(n, x))); }
#define HALF2(n, name) \
  BUILTIN half##n name(half##n x, half##n y) { return DOWN(n, name(UP(n, x), UP(n, y))); }
#define HALF3(n, name) \
  BUILTIN half##n name(half##n x, half##n y, half##n z) { return DOWN(n, name(UP(n, x), UP(n, y), UP(n, z))); }
#define HALF_AND_INT(n, name) \
  BUILTIN half##n name(half##n x, int##n y) { return DOWN(n, name(UP(n, x), y)); }
#define HALF_AND_ONE(n, name) \
  BUILTIN half##n name(half##n x, half y) { return name(x, (half##n)y); }

#define FOUR(F, a, b, c, d) EACH_SIZE(F, a) EACH_SIZE(F, b) EACH_SIZE(F, c) EACH_SIZE(F, d)
FOUR(HALF1, acos, acosh, acospi, asin)
FOUR(HALF1, asinh, asinpi, atan, atanh)
FOUR(HALF1, atanpi, cbrt, ceil, cos)
FOUR(HALF1, cosh, cospi, degrees, erf)
FOUR(HALF1, erfc, exp, exp10, exp2)
FOUR(HALF1, expm1, fabs, floor, lgamma)
FOUR(HALF1, log, log10, log1p, log2)
FOUR(HALF1, logb, radians, rint, round)
FOUR(HALF1, rsqrt, sign, sin, sinh)
FOUR(HALF1, sinpi, tan, tanh, tanpi)
EACH_SIZE(HALF1, tgamma)
EACH_SIZE(HALF1, trunc)
FOUR(HALF2, atan2, atan2pi, copysign, fdim)
FOUR(HALF2, fmax, fmin, fmod, hypot)
FOUR(HALF2, max, maxmag, min, minmag)
FOUR(HALF2, pow, powr, remainder, step)
FOUR(HALF3, clamp, mad, mix, smoothstep)
EACH_SIZE(HALF_AND_INT, ldexp)
EACH_SIZE(HALF_AND_INT, pown)
EACH_SIZE(HALF_AND_INT, rootn)

#define HALF_WITH_SCALARS(n, unused)                                                                                \
  HALF_AND_ONE(n, fmax) HALF_AND_ONE(n, fmin) HALF_AND_ONE(n, max) HALF_AND_ONE(n, min)                             \
  BUILTIN half##n ldexp(half##n x, int y) { return ldexp(x, (int##n)y); }                                           \
  BUILTIN half##n clamp(half##n x, half low, half high) { return clamp(x, (half##n)low, (half##n)high); }           \
  BUILTIN half##n mix(half##n x, half##n y, half a) { return mix(x, y, (half##n)a); }                               \
  BUILTIN half##n step(half edge, half##n x) { return step((half##n)edge, x); }                                     \
  BUILTIN half##n smoothstep(half low, half high, half##n x) { return smoothstep((half##n)low, (half##n)high, x); }
EACH_VECTOR(HALF_WITH_SCALARS, )

// A float would round the sum of fma twice, and its square root need not be correctly rounded.
#define HALF_OTHERS(n, unused)                                                                                \
  BUILTIN half##n fma(half##n x, half##n y, half##n z) {                                                      \
    return DOWN(n, fma(convert_double##n(x), convert_double##n(y), convert_double##n(z)));                    \
  }                                                                                                           \
  BUILTIN half##n sqrt(half##n x) { return __builtin_elementwise_sqrt(x); }                                   \
  BUILTIN int##n ilogb(half##n x) { return ilogb(UP(n, x)); }                                                 \
  BUILTIN half##n nan(ushort##n code) { return as_half##n((ushort##n)(code | (ushort)0x7e00)); }              \
  BUILTIN half##n bitselect(half##n a, half##n b, half##n c) {                                                \
    return as_half##n(bitselect(as_short##n(a), as_short##n(b), as_short##n(c)));                             \
  }                                                                                                           \
  BUILTIN half##n select(half##n a, half##n b, short##n c) { return as_half##n(select(as_short##n(a), as_short##n(b), c)); } \
  BUILTIN half##n select(half##n a, half##n b, ushort##n c) { return select(a, b, as_short##n(c)); }
EACH_SIZE(HALF_OTHERS, )

WIDEN2(half, nextafter, half, half)
BUILTIN half nextafter(half x, half y) {
  if (x != x || y != y) return x + y;
  if (x == y) return y;
  if (x == 0) return copysign(as_half((short)1), y);
  return as_half((short)(as_short(x) + ((x < y) == (x > 0) ? 1 : -1)));
}

// Comparisons give an int for a scalar, and shorts for a vector.
#define HALF_TEST_OF_VECTOR(n, name) \
  BUILTIN short##n name(half##n x) { return convert_short##n(name(UP(n, x))); }
#define HALF_TEST(name)                               \
  BUILTIN int name(half x) { return name((float)x); } \
  EACH_VECTOR(HALF_TEST_OF_VECTOR, name)
#define HALF_COMPARISON_OF_VECTORS(n, name) \
  BUILTIN short##n name(half##n x, half##n y) { return convert_short##n(name(UP(n, x), UP(n, y))); }
#define HALF_COMPARISON(name)                                           \
  BUILTIN int name(half x, half y) { return name((float)x, (float)y); } \
  EACH_VECTOR(HALF_COMPARISON_OF_VECTORS, name)
#define HALF_IS_NORMAL(n, R) \
  BUILTIN R isnormal(half##n x) { return (fabs(x) >= HALF_MIN) & (fabs(x) <= HALF_MAX); }
#define HALF_VECTOR_IS_NORMAL(n, unused) HALF_IS_NORMAL(n, short##n)
HALF_TEST(isfinite)
HALF_TEST(isinf)
HALF_TEST(isnan)
HALF_TEST(signbit)
HALF_IS_NORMAL(, int)
EACH_VECTOR(HALF_VECTOR_IS_NORMAL, )
HALF_COMPARISON(isequal)
HALF_COMPARISON(isnotequal)
HALF_COMPARISON(isgreater)
HALF_COMPARISON(isgreaterequal)
HALF_COMPARISON(isless)
HALF_COMPARISON(islessequal)
HALF_COMPARISON(islessgreater)
HALF_COMPARISON(isordered)
HALF_COMPARISON(isunordered)

#define HALF_WITH_HALF_RESULT(n, space, name, finish)      \
  BUILTIN half##n name(half##n x, space half##n* second) { \
    float##n wide;                                         \
    const half##n first = DOWN(n, name(UP(n, x), &wide));  \
    *second = DOWN(n, wide);                               \
    return finish;                                         \
  }
#define HALF_WITH_POINTERS_OF_SIZE(n, space)                                                                      \
  HALF_WITH_HALF_RESULT(n, space, fract, first == (half)1 ? (half##n)0x1.ffcp-1h : first)                         \
  HALF_WITH_HALF_RESULT(n, space, modf, first)                                                                    \
  HALF_WITH_HALF_RESULT(n, space, sincos, first)                                                                  \
  BUILTIN half##n frexp(half##n x, space int##n* exponent) { return DOWN(n, frexp(UP(n, x), exponent)); }         \
  BUILTIN half##n lgamma_r(half##n x, space int##n* sign) { return DOWN(n, lgamma_r(UP(n, x), sign)); }           \
  BUILTIN half##n remquo(half##n x, half##n y, space int##n* quotient) { return DOWN(n, remquo(UP(n, x), UP(n, y), quotient)); }
#define HALF_WITH_POINTERS(space, unused) EACH_SIZE(HALF_WITH_POINTERS_OF_SIZE, space)
EACH_WRITABLE_SPACE(HALF_WITH_POINTERS, )

#define HALF_GEOMETRY(n)                                                                  \
  HALF1(n, normalize)                                                                     \
  BUILTIN half dot(half##n x, half##n y) { return dot(UP(n, x), UP(n, y)); }              \
  BUILTIN half distance(half##n x, half##n y) { return distance(UP(n, x), UP(n, y)); }    \
  BUILTIN half length(half##n x) { return length(UP(n, x)); }
HALF_GEOMETRY()
HALF_GEOMETRY(2)
HALF_GEOMETRY(3)
HALF_GEOMETRY(4)
HALF2(3, cross)
HALF2(4, cross)

#define HALF_LOAD(space, n) \
  BUILTIN half##n vload##n(size_t at, const space half* p) { return as_half##n(vload##n(at, (const space short*)p)); }
#define HALF_STORE(space, n) \
  BUILTIN void vstore##n(half##n x, size_t at, space half* p) { vstore##n(as_short##n(x), at, (space short*)p); }
#define HALF_MEMORY(n, unused) HALF_LOAD(__constant, n) EACH_WRITABLE_SPACE(HALF_LOAD, n) EACH_WRITABLE_SPACE(HALF_STORE, n)
EACH_VECTOR(HALF_MEMORY, )

#define HALF_SHUFFLE(from, to)                                                                                    \
  BUILTIN half##to shuffle(half##from x, ushort##to mask) { return as_half##to(shuffle(as_short##from(x), mask)); } \
  BUILTIN half##to shuffle2(half##from x, half##from y, ushort##to mask) {                                        \
    return as_half##to(shuffle2(as_short##from(x), as_short##from(y), mask));                                     \
  }
#define HALF_SHUFFLES(from) HALF_SHUFFLE(from, 2) HALF_SHUFFLE(from, 4) HALF_SHUFFLE(from, 8) HALF_SHUFFLE(from, 16)
HALF_SHUFFLES(2)
HALF_SHUFFLES(4)
HALF_SHUFFLES(8)
HALF_SHUFFLES(16)
