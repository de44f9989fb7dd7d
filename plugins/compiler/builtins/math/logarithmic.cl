// Logarithms.

// Splits a positive x into 2^exponent * (1 + result), with the second factor between sqrt(1/2) and sqrt(2).
HELPER real split_for_logarithm(real x, real* exponent) {
  int whole;
  const real factor = split(x, PICK(M_SQRT1_2_F, M_SQRT1_2), &whole);
  *exponent = whole;
  return factor - 1;
}

// log(1 + x) = x + x * result, for an x from split_for_logarithm.
HELPER real log1p_tail(real x) {
#if SINGLE
  return x * POLYNOMIAL(x, -0.499999881f, 0.333333254f, -0.250016004f, 0.200019985f, -0.166087568f, 0.141812652f,
                        -0.13244839f, 0.129081726f, -0.0762190744f);
#else
  // log(1 + x) = 2 atanh(s), and 2s = x - sx.
  const real inverse = 1 / (2 + x);
  const real s = x * inverse;
  const real z = s * s;
  const real series = z * POLYNOMIAL(z, 0.6666666666666735, 0.3999999999940865, 0.28571428743951105,
                                     0.22222198393192846, 0.18183574589919313, 0.15313766604661913, 0.1479899000114458);
  return fma(fma(HALF * x, x, series), inverse, -HALF * x);
#endif
}

HELPER real with_logarithm_limits(real x, real ordinary) {
  return choose(x > 0, choose(x < INFINITE, ordinary, x), choose(x == 0, -INFINITE, UNDEFINED));
}

// The logarithm to a base whose logarithms of 2 and of e are given.
HELPER real logarithm(real x, real of_two, real of_e) {
  // The results at the limits come about through the exponent.
  real excess = 0;
  if (__builtin_expect(!is_positive_and_normal(x), 0)) {
    excess = with_logarithm_limits(x, (real)-DIGITS);
    x *= TWO_TO_DIGITS;
  }
  int whole;
  const real f = split_normal(x, PICK(M_SQRT1_2_F, M_SQRT1_2), &whole) - 1;
  const real exponent = whole + excess;
  const real rest = fma(log1p_tail(f), f, f);
  return of_two == 1 ? fma(rest, of_e, exponent) : fma(exponent, of_two, rest * of_e);
}

UNARY(log) { return logarithm(x, LN2, 1); }
UNARY(log2) { return logarithm(x, 1, LOG2E); }
UNARY(log10) { return logarithm(x, (real)0.30102999566398120, PICK(M_LOG10E_F, M_LOG10E)); }

UNARY(log1p) {
  const real sum = 1 + x;
  const real lost = (x - (sum - 1)) * reciprocal(sum);
  real exponent;
  const real f = split_for_logarithm(sum, &exponent);
  const real small = fma(log1p_tail(f), f, fma(exponent, LN2_REST, lost));
  return choose(x == 0, x, with_logarithm_limits(sum, fma(exponent, LN2, f) + small));
}
