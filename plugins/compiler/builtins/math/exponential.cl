// Exponentials.

// 2^x for |x| <= 0.505.
HELPER real exp2_near_zero(real x) {
#if SINGLE
  return POLYNOMIAL(x, 1.0f, 0.693147182f, 0.240226477f, 0.0555035807f, 0.00961850397f, 0.00133918913f,
                    0.000153288624f);
#else
  return POLYNOMIAL(x, 1.0, 0.6931471805599453, 0.24022650695910114, 0.055504108664821604, 0.009618129107598827,
                    0.0013333558146575851, 0.0001540353045305273, 1.5252733610573357e-05, 1.3215436630234311e-06,
                    1.0178166916082895e-07, 7.07364096443767e-09, 4.4382979303731043e-10);
#endif
}

// 2^(x * factor), for a product from -MAX_EXPONENT to MAX_EXPONENT + 1. Near these ends the result is zero or infinity.
HELPER real exp2_in_range(real x, real factor) {
#if SINGLE
  if (__tenon_is_ptx()) return __nvvm_ex2_approx_ftz_f(x * factor);
#endif
  const real bias = ROUNDER + MAX_EXPONENT;
  const real rounded = fma(x, factor, bias);
  return exp2_near_zero(fma(x, factor, bias - rounded)) * from_bits(bits_of(rounded) << (DIGITS - 1));
}

// 2^(x * (high + low) + small). The result is zero or infinity where |x| is beyond `bound`.
HELPER real exp2_of_product(real x, real bound, real high, real low, real small) {
#if SINGLE
  if (__tenon_is_ptx()) {
    // The instruction is at its best from 0 to 1. What the scale cannot hold is left to it, so x needs no bound.
    const float bias = ROUNDER + MAX_EXPONENT;
    const float rounded = __builtin_fminf(__builtin_fmaxf(__nvvm_fma_rm_f(x, high, bias), bias - 126), bias + 127);
    const float rough = fma(x, high, bias - rounded);
    return __nvvm_ex2_approx_ftz_f((low == 0 ? rough : fma(x, low, rough)) + small) * as_float(as_uint(rounded) << 23);
  }
#endif
  x = at_least(at_most(x, bound), -bound);
  const real bias = ROUNDER + 2 * MAX_EXPONENT;
  const real rounded = fma(x, high, bias);
  const real rough = fma(x, high, bias - rounded);
  const real fraction = (low == 0 ? rough : fma(x, low, rough)) + small;
  // In two steps the scale reaches both infinity and the subnormals with one rounding.
  const real_bits first_step = bits_of(rounded) >> 1;
  return exp2_near_zero(fraction) * from_bits(first_step << (DIGITS - 1)) *
         from_bits((bits_of(rounded) - first_step) << (DIGITS - 1));
}

// Adding this changes nothing, not even the sign of a zero, so the addition folds away.
#define NOTHING ((real)-0.0)

HELPER real exp_of_sum(real x, real small) {
  return exp2_of_product(x, PICK(110, 750), LOG2E, LOG2E_REST, small * LOG2E);
}
HELPER real exp2_of_sum(real x, real small) { return exp2_of_product(x, PICK(160, 1100), 1, 0, small); }

UNARY(exp) { return exp_of_sum(x, NOTHING); }
UNARY(exp10) {
  return exp2_of_product(x, PICK(48, 330), PICK(0x1.a934fp1f, 0x1.a934f0979a371p1),
                         PICK(0x1.2f346ep-24f, 0x1.7f2495fb7fa6dp-53), NOTHING);
}
UNARY(exp2) {
#if SINGLE
  if (__tenon_is_ptx()) return __nvvm_ex2_approx_f(x);
#endif
  return exp2_of_sum(x, NOTHING);
}

// e^x = 16 * sixteenth * (1 + result), from where e^x is negligible beside 1 to a little beyond overflow.
HELPER real exp_in_parts(real x, real* sixteenth) {
  x = at_least(at_most(x, PICK(90, 711)), -DIGITS);
  const real rounded = fma(x, LOG2E, ROUNDER);
  const real n = rounded - ROUNDER;
  const real rough = fma(n, -LN2, x);
  const real rest = fma(n, -LN2_REST, rough);
  *sixteenth = power_of_two(bits_of(rounded) - 4);
#if SINGLE
  const real tail = POLYNOMIAL(rest, 0.5f, 0.16666539f, 0.041666415f, 0.008367153f, 0.0013939713f);
#else
  const real tail = POLYNOMIAL(rest, 0.5, 0.16666666666666677, 0.04166666666666669, 0.008333333333321154,
                               0.0013888888888868712, 0.0001984126988782153, 2.4801587359285394e-05,
                               2.7557242111129247e-06, 2.755724270225283e-07, 2.5109882581071057e-08,
                               2.0924679266013035e-09);
#endif
  return rough + fma(rest * rest, tail, n * -LN2_REST);
}

UNARY(expm1) {
  real sixteenth;
  const real rest = exp_in_parts(x, &sixteenth);
  return choose(fabs(x) < 1 / TWO_TO_DIGITS, x, 16 * fma(sixteenth, rest, sixteenth - (real)0.0625));
}
