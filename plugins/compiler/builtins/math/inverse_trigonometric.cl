// The inverse trigonometric functions. Each helper gives its angle in the unit of which `half_turn` make half a turn.

TINY HELPER real from_radians(real angle, real half_turn) {
  return half_turn == 1 ? angle * PICK(M_1_PI_F, M_1_PI) : angle;
}

// asin |x| where that is at most 1/2, else half of acos |x|.
HELPER real reduced_arcsine(real x, real half_turn) {
  const real size = fabs(x);
  const real z = choose(size > HALF, fma(-HALF, size, HALF), x * x);
  const real s = EITHER(size > HALF, close_root(z), size);
#if SINGLE
  const real tail = POLYNOMIAL(z, 0.16666754f, 0.07495253f, 0.04547591f, 0.024152815f, 0.042210512f);
#else
  const real tail = POLYNOMIAL(z, 0.16666666666665383, 0.0750000000034293, 0.044642856823563636, 0.03038195932824238,
                               0.02237175359017616, 0.017359770157701862, 0.013884607363308389, 0.012173223729947582,
                               0.006511082828896643, 0.019573304764929453, -0.01629316725448088, 0.031958367359702866);
#endif
  return choose(size > 1, UNDEFINED, from_radians(fma(s * z, tail, s), half_turn));
}

HELPER real arcsine(real x, real half_turn) {
  const real angle = reduced_arcsine(x, half_turn);
  return copysign(choose(fabs(x) > HALF, fma(-2, angle, half_turn / 2), angle), x);
}

HELPER real arccosine(real x, real half_turn) {
  const real angle = reduced_arcsine(x, half_turn);
  return choose(fabs(x) > HALF, choose(x < 0, fma(-2, angle, half_turn), 2 * angle), half_turn / 2 - copysign(angle, x));
}

// The angle of a slope from 0 to 1, or of its reciprocal if `is_steep`.
HELPER real arctangent_of_slope(real slope, bool is_steep, real half_turn) {
  const real z = slope * slope;
#if SINGLE
  const real tail = POLYNOMIAL(z, -0.33333167f, 0.19994147f, -0.14214285f, 0.10679223f, -0.07581154f, 0.04356009f,
                               -0.016585084f, 0.002975537f);
#else
  const real tail = POLYNOMIAL(z, -0.33333333333331994, 0.19999999999774754, -0.14285714272351308, 0.11111110705439535,
                               -0.09090901656192309, 0.0769221729965318, -0.06665892030694844, 0.0587747433291473,
                               -0.05239885631503709, 0.04675887835272376, -0.040970462756387035, 0.03414489465647931,
                               -0.025930224768247856, 0.017083545842357346, -0.009264898389160572, 0.003900177919695039,
                               -0.0011806676646798416, 0.00022682597957713834, -2.0659911989359936e-05);
#endif
  const real angle = choose(slope == 1, half_turn / 4, from_radians(fma(slope * z, tail, slope), half_turn));
  return choose(is_steep, half_turn / 2 - angle, angle);
}

HELPER real arctangent(real x, real half_turn) {
  const real size = fabs(x);
  return copysign(arctangent_of_slope(EITHER(size > 1, reciprocal(size), size), size > 1, half_turn), x);
}

HELPER real direction(real rise, real run, real half_turn) {
  const bool is_steep = fabs(rise) > fabs(run);
  const real shorter = fabs(choose(is_steep, run, rise));
  const real longer = fabs(choose(is_steep, rise, run));
  const real slope = choose(shorter == longer, choose(longer == 0, longer, (real)1), shorter / longer);
  const real angle = arctangent_of_slope(slope, is_steep, half_turn);
  return copysign(choose(has_sign_bit(run), half_turn - angle, angle), rise);
}

UNARY(asin) { return arcsine(x, PI); }
UNARY(asinpi) { return arcsine(x, 1); }
UNARY(acos) { return arccosine(x, PI); }
UNARY(acospi) { return arccosine(x, 1); }
UNARY(atan) { return arctangent(x, PI); }
UNARY(atanpi) { return arctangent(x, 1); }
BINARY(atan2, real) { return direction(x, y, PI); }
BINARY(atan2pi, real) { return direction(x, y, 1); }
