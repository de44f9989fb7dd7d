// Exponentials, logarithms and powers of floats. They have no branch and no table, so they vectorize as they are, and
// they keep subnormals. The polynomials are minimax fits of the relative error.

// 2^x for |x| <= 0.505.
static float exp2_near_zero(float x) {
  if (__tenon_is_ptx()) return __nvvm_ex2_approx_ftz_f(x);
  return HORNER7(x, 1.0f, 0.693147182f, 0.240226477f, 0.0555035807f, 0.00961850397f, 0.00133918913f, 0.000153288624f);
}

// 2^(x * (high + low) + small). In two steps the scale reaches both infinity and the subnormals with one rounding.
static float exp2_of_product(float x, float high, float low, float small) {
  const float rounded = fma(x, high, ROUNDER);
  const float fraction = fma(x, high, ROUNDER - rounded) + fma(x, low, small);
  const uint n = as_uint(rounded) - as_uint(ROUNDER);
  const uint first_step = (uint)((int)n >> 1) << 23;
  return exp2_near_zero(fraction) * as_float(first_step + as_uint(1.0f)) * as_float((n << 23) - first_step + as_uint(1.0f));
}

// Keeps a NaN, unlike clamp.
static float within(float x, float bound) {
  x = choose(x > bound, bound, x);
  return choose(x < -bound, -bound, x);
}

static float exp_of_sum(float x, float small) {
  return exp2_of_product(within(x, 110.0f), 0x1.715476p0f, 0x1.4ae0cp-26f, small * M_LOG2E_F);
}

FLOAT_FUNCTION(exp) { return exp_of_sum(x, -0.0f); }
FLOAT_FUNCTION(exp10) { return exp2_of_product(within(x, 48.0f), 0x1.a934fp1f, 0x1.2f346ep-24f, -0.0f); }
FLOAT_FUNCTION(exp2) {
  return __tenon_is_ptx() ? __nvvm_ex2_approx_f(x) : exp2_of_product(within(x, 160.0f), 1.0f, 0.0f, -0.0f);
}

// Splits a positive x into 2^exponent * (1 + result), with the second factor between sqrt(1/2) and sqrt(2).
static float split_for_logarithm(float x, float* exponent) {
  const bool is_subnormal = x < FLT_MIN;
  const uint bits = as_uint(choose(is_subnormal, x * 0x1p23f, x));
  const uint scale = (bits - as_uint(M_SQRT1_2_F)) & 0xff800000;
  *exponent = fma((float)(int)scale, 0x1p-23f, choose(is_subnormal, -23.0f, 0.0f));
  return as_float(bits - scale) - 1.0f;
}

static float log1p_near_zero(float x) {
  const float tail = HORNER9(x, -0.499999881f, 0.333333254f, -0.250016004f, 0.200019985f, -0.166087568f, 0.141812652f,
                             -0.13244839f, 0.129081726f, -0.0762190744f);
  return fma(tail * x, x, x);
}

// The logarithm to a base whose logarithms of 2 and of e are given.
static float logarithm(float x, float of_two, float of_e) {
  float exponent;
  const float rest = log1p_near_zero(split_for_logarithm(x, &exponent));
  const float ordinary = of_two == 1.0f ? fma(rest, of_e, exponent) : fma(exponent, of_two, rest * of_e);
  const float not_positive = choose(x == 0.0f, -INFINITY, NAN);
  return choose(x > 0.0f, choose(x < INFINITY, ordinary, x), not_positive);
}

FLOAT_FUNCTION(log) { return logarithm(x, M_LN2_F, 1.0f); }
FLOAT_FUNCTION(log2) { return logarithm(x, 1.0f, M_LOG2E_F); }
FLOAT_FUNCTION(log10) { return logarithm(x, 0.301029996f, M_LOG10E_F); }

// x^y for finite x > 0. log(1 + f) = 2 atanh(f / (2 + f)) is kept in two floats, as y multiplies its error.
static float positive_power(float x, float y) {
  float exponent;
  const float f = split_for_logarithm(x, &exponent);
  const float reciprocal = 1.0f / (f + 2.0f);
  const float s = f * reciprocal;
  const float s_error = fma(-s, f, fma(-2.0f, s, f)) * reciprocal;
  const float z = s * s;
  const float tail = fma(s * z, HORNER4(z, 0.333333313f, 0.200004861f, 0.142493963f, 0.12139409f), fma(s_error, z, s_error));

  const float scale = 0x1.715476p1f;
  const float rough = fma(s, scale, exponent);
  const float rest = fma(s, scale, exponent - rough) + fma(tail, scale, s * 0x1.4ae0cp-25f);
  const float high = rough + rest;
  const float low = (rough - high) + rest;

  const float product = y * high;
  const float error = choose(fabs(product) < 160.0f, fma(y, low, fma(y, high, -product)), 0.0f);
  return exp2_of_product(within(product, 160.0f), 1.0f, 0.0f, error);
}

WIDEN2(float, pow, float, float)
BUILTIN float pow(float x, float y) {
  const float size = fabs(x);
  const bool is_whole = rint(y) == y;
  const bool is_odd = is_whole & (rint(0.5f * y) != 0.5f * y);
  const bool is_extreme = (size == 0.0f) | (size == INFINITY);
  float result = choose(is_extreme, choose((size == 0.0f) == (y < 0.0f), INFINITY, 0.0f), positive_power(size, y));
  result = choose(size == 1.0f, 1.0f, result);
  result = choose(is_odd, copysign(result, x), result);
  result = choose(((x < 0.0f) & !is_whole & !is_extreme) | (x != x) | (y != y), NAN, result);
  return choose((y == 0.0f) | (x == 1.0f), 1.0f, result);
}

WIDEN2(float, powr, float, float)
BUILTIN float powr(float x, float y) {
  const bool is_undefined = ((y == 0.0f) & ((x == 0.0f) | (x == INFINITY))) | ((x == 1.0f) & (fabs(y) == INFINITY));
  return choose(is_undefined | !(x >= 0.0f) | (y != y), NAN, pow(fabs(x), y));
}

// Three steps span the whole range. A step down stops short of the subnormals, so only the last one rounds.
#define LDEXP(T, Bits, digits, largest)                                                     \
  static BUILTIN T power_of_two(T like, int n) { return as_##T((Bits)(n + largest) << (digits - 1)); } \
  BUILTIN T ldexp(T x, int n) {                                                             \
    const int down = 1 - largest + digits;                                                  \
    const int first = choose(n > largest, largest, choose(n <= -largest, down, 0));         \
    n -= first;                                                                             \
    const int second = choose(n > largest, largest, choose(n <= -largest, down, 0));        \
    n = clamp(n - second, 1 - largest, largest);                                            \
    return x * power_of_two(x, first) * power_of_two(x, second) * power_of_two(x, n);       \
  }                                                                                         \
  WIDEN2(T, ldexp, T, int)                                                                  \
  EACH_VECTOR(LDEXP_BY_ONE, T)
#define LDEXP_BY_ONE(n, T) \
  BUILTIN T##n ldexp(T##n x, int by) { return ldexp(x, (int##n)by); }

LDEXP(float, uint, 24, 127)
LDEXP(double, ulong, 53, 1023)
