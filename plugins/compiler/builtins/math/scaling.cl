// Taking a number's bits apart and putting them back.

// 2^n for an n in the normal range.
#define power_of_two(n) from_bits((real_bits)((n) + MAX_EXPONENT) << (DIGITS - 1))

// Splits a normal x > 0 into 2^exponent times a result from `lowest` up to twice that. Any other x gives such a result too.
TINY HELPER real split_normal(real x, real lowest, int* exponent) {
  const real_bits scale = (bits_of(x) - bits_of(lowest)) >> (DIGITS - 1) << (DIGITS - 1);
  *exponent = (int)(scale >> PICK(0, 32)) >> PICK(23, 20);
  return from_bits(bits_of(x) - scale);
}

// The same for any finite x > 0.
HELPER real split(real x, real lowest, int* exponent) {
  const bool is_subnormal = x < SMALLEST_NORMAL;
  const real result = split_normal(choose(is_subnormal, x * TWO_TO_DIGITS, x), lowest, exponent);
  *exponent -= is_subnormal ? DIGITS : 0;
  return result;
}

TINY HELPER bool is_positive_and_normal(real x) {
  return bits_of(x) - bits_of(SMALLEST_NORMAL) < bits_of(INFINITE) - bits_of(SMALLEST_NORMAL);
}
TINY HELPER bool is_zero_or_not_finite(real x) { return (x == 0) | !(fabs(x) < INFINITE); }

// Three steps span the whole range. A step down stops short of the subnormals, so only the last one rounds.
HELPER int take_step(real* x, int n) {
  const int step = n > MAX_EXPONENT ? MAX_EXPONENT : n <= -MAX_EXPONENT ? 1 - MAX_EXPONENT + DIGITS : 0;
  *x *= power_of_two(step);
  return n - step;
}

BINARY(ldexp, int) {
  const int rest = take_step(&x, take_step(&x, y));
  return x * power_of_two(clamp(rest, 1 - MAX_EXPONENT, MAX_EXPONENT));
}

#define LDEXP_BY_ONE(n, T) \
  BUILTIN T##n ldexp(T##n x, int by) { return ldexp(x, (int##n)by); }
EACH_VECTOR(LDEXP_BY_ONE, real)

BINARY(nextafter, real) {
  const real stepped = from_bits(bits_of(x) + ((x < y) == (x > 0) ? 1 : -1));
  return choose((x != x) | (y != y), x + y, choose(x == y, y, choose(x == 0, copysign(from_bits(1), y), stepped)));
}

WIDEN1(real, nan, real_bits)
BUILTIN real nan(real_bits code) { return from_bits(code | bits_of(UNDEFINED)); }
