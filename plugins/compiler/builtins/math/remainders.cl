// Remainders and fractions. A round of the loop takes off nearly as many bits as `real` has digits, so one
// usually suffices.

// |x| modulo |y|, or a NaN where that is undefined. `quotient` gets the low bits of the quotient.
HELPER real divide_sizes(real x, real y, uint* quotient) {
  const real divisor = fabs(y);
  real rest = choose((fabs(x) < INFINITE) & (divisor > 0), fabs(x), UNDEFINED);
  *quotient = 0;
  while (rest >= divisor) {
    int shift = 0;
    real multiple = divisor;
    if (__builtin_expect(rest >= divisor * (TWO_TO_DIGITS / 2), 0)) {
      int from, to;
      const real fraction = split(divisor, 1, &from);
      split(rest, 1, &to);
      shift = to - from - (DIGITS - 2);
      multiple = ldexp(fraction, to - (DIGITS - 2));
    }
    // The rounded division gives the true count or one more, and either way the difference is exact.
    const real count = trunc(rest / multiple);
    const real left = fma(-count, multiple, rest);
    rest = choose(left < 0, left + multiple, left);
    *quotient += shift < 32 ? ((uint)bits_of(count + TWO_TO_DIGITS / 2) - (left < 0)) << shift : 0;
  }
  return rest;
}

BINARY(fmod, real) {
  uint quotient;
  return copysign(divide_sizes(x, y, &quotient), x);
}

HELPER real remquo_of(real x, real y, int* low_bits) {
  uint quotient;
  const real rest = divide_sizes(x, y, &quotient);
  const real lacking = fabs(y) - rest;
  const bool rounds_up = (rest > lacking) | ((rest == lacking) & quotient & 1);
  const int size = (quotient + rounds_up) & 0x7f;
  *low_bits = has_sign_bit(x) == has_sign_bit(y) ? size : -size;
  return negate_if(has_sign_bit(x), choose(rounds_up, -lacking, rest));
}

BINARY(remainder, real) {
  int low_bits;
  return remquo_of(x, y, &low_bits);
}
WITH_SECOND_RESULT(remquo, real, int, OF_X_AND_Y)

HELPER real fract_of(real x, real* whole) {
  *whole = floor(x);
  return choose((x == 0) | (fabs(x) == INFINITE), copysign((real)0, x), at_most(x - *whole, 1 - 1 / TWO_TO_DIGITS));
}
WITH_SECOND_RESULT(fract, real, real, OF_X)
