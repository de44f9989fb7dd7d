// The hyperbolic functions and their inverses.

// e^x / 2, which is still finite where e^x has just overflowed.
HELPER real half_of_exp(real x) {
  real sixteenth;
  const real rest = exp_in_parts(x, &sixteenth);
  return 8 * fma(sixteenth, rest, sixteenth);
}

UNARY(cosh) {
  const real rising = half_of_exp(fabs(x));
  return fma((real)0.25, reciprocal(rising), rising);
}

HELPER real sinh_of_large(real x) {
  const real rising = half_of_exp(x);
  return fma((real)-0.25, reciprocal(rising), rising);
}

UNARY(sinh) {
  const real size = fabs(x);
  const real z = x * x;
#if SINGLE
  const real tail = POLYNOMIAL(z, 0.16666667f, 0.008333311f, 0.00019842635f, 2.783925e-06f);
#else
  const real tail = POLYNOMIAL(z, 0.16666666666666669, 0.008333333333332915, 0.00019841269841589483,
                               2.7557319108301245e-06, 2.5052130724747502e-08, 1.6056681614030585e-10,
                               7.775909747658285e-13);
#endif
  return copysign(EITHER(z < 1, fma(size * z, tail, size), sinh_of_large(size)), x);
}

HELPER real tanh_of_large(real x) { return fma(-2, reciprocal(exp2_in_range(at_most(x, 20), 2 * LOG2E) + 1), 1); }

UNARY(tanh) {
  const real size = fabs(x);
  const real z = x * x;
#if SINGLE
  const real tail = POLYNOMIAL(z, -0.333332986f, 0.133319393f, -0.0537850745f, 0.0207999609f, -0.00589954341f);
#else
  const real tail = POLYNOMIAL(z, -0.3333333333333313, 0.13333333333300626, -0.053968253949764594, 0.021869488013690937,
                               -0.008863226927960216, 0.003592038632136771, -0.001455222008266105,
                               0.0005872109315178169, -0.00023044405567413282, 7.936980365220733e-05,
                               -1.720718477429109e-05);
#endif
  return copysign(EITHER(z < (real)0.36, fma(size * z, tail, size), tanh_of_large(size)), x);
}

// log(1 + excess), or log(2x) where x is so large that the two are equal and the excess may have overflowed.
HELPER real logarithm_of_sum(real x, real excess) {
  const bool is_large = x > TWO_TO_DIGITS;
  return log1p(choose(is_large, x, excess)) + choose(is_large, LN2, (real)0);
}

UNARY(asinh) {
  const real size = fabs(x);
  return copysign(logarithm_of_sum(size, fma(size, ratio(size, 1 + close_root(fma(x, x, 1))), size)), x);
}

UNARY(acosh) {
  const real above = x - 1;
  return choose(x < 1, UNDEFINED, logarithm_of_sum(x, above + close_root(fma(above, above, 2 * above))));
}

UNARY(atanh) {
  const real size = fabs(x);
  const real odds = 2 * size / (1 - size);
  return copysign(choose(size > 1, UNDEFINED, HALF * log1p(odds)), x);
}
