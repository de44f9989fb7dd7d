// convert_ to and from half. A float holds any half exactly, and a double any value that does not overflow one.

#define EACH_ROUNDING(F, ...) F(, __VA_ARGS__) F(_rte, __VA_ARGS__) F(_rtz, __VA_ARGS__) F(_rtp, __VA_ARGS__) F(_rtn, __VA_ARGS__)

#define HALF_TO_FLOAT_VECTOR(n, mode) \
  BUILTIN float##n convert_float##n##mode(half##n x) { return __builtin_convertvector(x, float##n); }
#define HALF_TO_FLOAT(mode, unused)                       \
  BUILTIN float convert_float##mode(half x) { return x; } \
  EACH_VECTOR(HALF_TO_FLOAT_VECTOR, mode)
EACH_ROUNDING(HALF_TO_FLOAT, )

#define FROM_HALF_OF_SIZE(n, T, suffix) \
  BUILTIN T##n convert_##T##n##suffix(half##n x) { return convert_##T##n##suffix(convert_float##n(x)); }
#define FROM_HALF(mode, T) EACH_SIZE(FROM_HALF_OF_SIZE, T, mode)
#define FROM_HALF_SATURATING(mode, T) EACH_SIZE(FROM_HALF_OF_SIZE, T, _sat##mode)
#define INTEGER_FROM_HALF(T) EACH_ROUNDING(FROM_HALF, T) EACH_ROUNDING(FROM_HALF_SATURATING, T)
EACH_INTEGER(INTEGER_FROM_HALF)
EACH_ROUNDING(FROM_HALF, double)

// A directed rounding takes the nearest half, and steps back if that went the wrong way.
#define DIRECTED(mode, T, is_wrong)                                                      \
  BUILTIN half convert_half##mode(T x) {                                                 \
    const half nearest = x;                                                              \
    const double wanted = x;                                                             \
    const double got = nearest;                                                          \
    if (!(is_wrong)) return nearest;                                                     \
    return as_half((short)(as_short(nearest) + (fabs(got) > fabs(wanted) ? -1 : 1)));    \
  }
#define TO_HALF_VECTOR(n, mode, T)                            \
  BUILTIN half##n convert_half##n##mode(T##n x) {             \
    half##n result;                                           \
    _Pragma("unroll") for (int i = 0; i < n; ++i) result[i] = convert_half##mode(x[i]); \
    return result;                                            \
  }
#define TO_HALF_VECTORS(mode, T) EACH_VECTOR(TO_HALF_VECTOR, mode, T)
#define TO_HALF(T)                                 \
  BUILTIN half convert_half(T x) { return x; }     \
  BUILTIN half convert_half_rte(T x) { return x; } \
  DIRECTED(_rtz, T, fabs(got) > fabs(wanted))      \
  DIRECTED(_rtp, T, got < wanted)                  \
  DIRECTED(_rtn, T, got > wanted)                  \
  EACH_ROUNDING(TO_HALF_VECTORS, T)
EACH_INTEGER(TO_HALF)
TO_HALF(half)
TO_HALF(float)
TO_HALF(double)
