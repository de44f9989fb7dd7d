// The convert_ functions that saturate or round a floating-point number, and all those to or from half.

// A conversion of `From x` in all widths. The scalar body follows.
#define CONVERSION(To, suffix, From)                  \
  EACH_VECTOR(CONVERSION_OF_VECTOR, To, suffix, From) \
  BUILTIN To convert_##To##suffix(From x)
#define CONVERSION_OF_VECTOR(n, To, suffix, From)                                \
  BUILTIN To##n convert_##To##n##suffix(From##n x) {                             \
    To##n result;                                                                \
    UNROLLED for (int i = 0; i < n; ++i) result[i] = convert_##To##suffix(x[i]); \
    return result;                                                               \
  }

#define IS_SIGNED(T) ((T)-1 < 0)
#define LARGEST(T) ((T)(ULONG_MAX >> (64 - 8 * sizeof(T) + IS_SIGNED(T))))
#define LOWEST(T) ((T)~LARGEST(T))
// One more than the largest, which is a power of two and so exact.
#define BEYOND(T, Real) (2 * (Real)(LARGEST(T) / 2 + 1))

#define WHOLE(x) (x)
#define WHOLE_rtz(x) (x)
#define WHOLE_rte(x) rint(x)
#define WHOLE_rtp(x) ceil(x)
#define WHOLE_rtn(x) floor(x)

// The bounds of a narrow type are exact, so it is clamped as a real. A comparison that fails turns a NaN into zero.
#define SATURATING(mode, To, From)                                                                    \
  CONVERSION(To, _sat##mode, From) {                                                                  \
    const From whole = WHOLE##mode(x);                                                                \
    const From raised = IS_SIGNED(To) ? choose(x != x, (From)0, at_least(whole, (From)LOWEST(To)))    \
                                      : choose(whole > 0, whole, (From)0);                            \
    if (sizeof(To) < 4) return (int)choose(raised < LARGEST(To), raised, (From)LARGEST(To));          \
    const To inside = raised;                                                                         \
    return whole >= BEYOND(To, From) ? LARGEST(To) : inside;                                          \
  }
#define FROM_HALF(suffix, To) \
  CONVERSION(To, suffix, half) { return convert_##To##suffix((float)x); }
#define SATURATING_FROM_HALF(mode, To) FROM_HALF(_sat##mode, To)
#define TO_INTEGER(To)                  \
  EACH_ROUNDING(SATURATING, To, float)  \
  EACH_ROUNDING(SATURATING, To, double) \
  EACH_ROUNDING(FROM_HALF, To)          \
  EACH_ROUNDING(SATURATING_FROM_HALF, To)
EACH_INTEGER(TO_INTEGER)
EACH_ROUNDING(FROM_HALF, float)
EACH_ROUNDING(FROM_HALF, double)

// A directed rounding takes the nearest number, and steps back if that went the wrong way.
#define DIRECTED(To, Bits, mode, From, is_wrong)                                        \
  CONVERSION(To, mode, From) {                                                          \
    const To nearest = convert_##To(x);                                                 \
    const int excess = compare(nearest, x);                                             \
    const int outward = x < 0 ? -excess : excess;                                       \
    return as_##To((Bits)(as_##Bits(nearest) - ((is_wrong) ? outward : 0)));            \
  }
#define ALL_DIRECTED(To, Bits, From)           \
  DIRECTED(To, Bits, _rtz, From, outward > 0)  \
  DIRECTED(To, Bits, _rtp, From, excess < 0)   \
  DIRECTED(To, Bits, _rtn, From, excess > 0)

// `compare` gives the sign of the exact difference between a rounded value and its original.
#define COMPARE_REALS(To, From) \
  TINY HELPER int compare(To rounded, From x) { return ((From)rounded > x) - ((From)rounded < x); }
#define COMPARE_WITH_INTEGER(To, From)                                  \
  HELPER int compare(To rounded, From x) {                              \
    const From whole = rounded;                                         \
    return rounded >= BEYOND(From, To) ? 1 : (whole > x) - (whole < x); \
  }
#define FROM_INTEGER(To, Bits, From) COMPARE_WITH_INTEGER(To, From) ALL_DIRECTED(To, Bits, From)
FROM_INTEGER(float, uint, int)
FROM_INTEGER(float, uint, uint)
FROM_INTEGER(float, uint, long)
FROM_INTEGER(float, uint, ulong)
FROM_INTEGER(double, ulong, long)
FROM_INTEGER(double, ulong, ulong)
COMPARE_REALS(float, double)
ALL_DIRECTED(float, uint, double)

#define SAME_FOR_HALF(mode, unused) \
  CONVERSION(half, mode, half) { return x; }
EACH_ROUNDING(SAME_FOR_HALF, )
CONVERSION(half, , float) { return x; }
CONVERSION(half, _rte, float) { return x; }
COMPARE_REALS(half, float)
ALL_DIRECTED(half, ushort, float)

// A float whose last bit is set unless it is exact rounds to the same half as the original, in any direction.
HELPER float to_odd_float(double x) {
  const float inward = convert_float_rtz(x);
  return as_float(as_uint(inward) | (inward != x));
}
// A float holds every integer that does not overflow a half.
#define TO_HALF_IN_MODE(mode, From, to_float) \
  CONVERSION(half, mode, From) { return convert_half##mode(to_float(x)); }
#define INTEGER_TO_HALF(From) EACH_ROUNDING(TO_HALF_IN_MODE, From, (float))
EACH_INTEGER(INTEGER_TO_HALF)
EACH_ROUNDING(TO_HALF_IN_MODE, double, to_odd_float)

#define STORE_HALF(space, mode, T) \
  BUILTIN void vstore_half##mode(T x, size_t at, space half* p) { p[at] = convert_half##mode(x); }
#define STORE_HALVES(space, mode, n, T)                                                     \
  BUILTIN void vstore_half##n##mode(T##n x, size_t at, space half* p) {                     \
    vstore##n(convert_half##n##mode(x), at, p);                                             \
  }                                                                                         \
  BUILTIN void vstorea_half##n##mode(T##n x, size_t at, space half* p) {                    \
    vstore##n(convert_half##n##mode(x), 0, p + at * vec_step(x));                           \
  }
#define STORE_HALVES_OF_WIDTH(n, mode, T) EACH_WRITABLE_SPACE(STORE_HALVES, mode, n, T)
#define STORES_AS_HALF(mode, T) EACH_WRITABLE_SPACE(STORE_HALF, mode, T) EACH_VECTOR(STORE_HALVES_OF_WIDTH, mode, T)
EACH_ROUNDING(STORES_AS_HALF, float)
EACH_ROUNDING(STORES_AS_HALF, double)
