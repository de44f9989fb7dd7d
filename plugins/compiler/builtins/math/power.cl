// Powers and roots.

// atanh(s + s_rest) as the result plus `rest`, for |s| < 0.172.
HELPER real atanh_in_two_parts(real s, real s_rest, real* rest) {
  const real z = s * s;
  const real shift = fma(s_rest, z, s_rest);
#if SINGLE
  *rest = fma(s * z, POLYNOMIAL(z, 0.333333313f, 0.200004861f, 0.142493963f, 0.12139409f), shift);
  return s;
#else
  const real cube = s * z;
  const real cube_rest = fma(s, fma(s, s, -z), fma(s, z, -cube));
  const real third = 1.0 / 3;
  const real sum = fma(cube, third, s);
  const real tail = fma(z, POLYNOMIAL(z, 0.19999999999999987, 0.14285714285723522, 0.11111111108534984,
                                      0.09090909463581537, 0.07692276509150457, 0.06668232343441408,
                                      0.05835923977708931, 0.06006799477990788), 0x1.5555555555555p-56);
  *rest = fma(cube, third, s - sum) + fma(cube, tail, fma(cube_rest, third, shift));
  return sum;
#endif
}

// x^(y + y_rest), where x = 2^exponent * (1 + f). log(1 + f) = 2 atanh(f / (2 + f)) is kept in two parts, as y
// multiplies its error.
HELPER real positive_power(real exponent, real f, real y, real y_rest) {
  const real inverse = reciprocal(f + 2);
  const real s = f * inverse;
  real tail;
  const real head = atanh_in_two_parts(s, fma(-s, f, fma(-2, s, f)) * inverse, &tail);

  const real rough = fma(head, 2 * LOG2E, exponent);
  const real rest = fma(head, 2 * LOG2E, exponent - rough) + fma(tail, 2 * LOG2E, head * (2 * LOG2E_REST));
  const real high = rough + rest;
  const real low = (rough - high) + rest;

  const real product = y * high;
  const real error = fma(y, low, fma(y, high, -product)) + (y_rest == 0 ? NOTHING : y_rest * high);
  return exp2_of_sum(product, choose(fabs(product) < PICK(160, 1100), error, (real)0));
}

// x^(y + y_rest) for y != 0. `parity` is 1 for a power that keeps the sign of x, 0 for one that drops it, or this.
#define PARITY_OF_Y 2
HELPER real general_power(real x, real y, real y_rest, int parity) {
  const bool is_rare = !is_positive_and_normal(x) | (x == 1);
  int whole;
  real f = split_normal(x, PICK(M_SQRT1_2_F, M_SQRT1_2), &whole) - 1;
  real exponent = whole;
  if (__builtin_expect(is_rare, 0)) f = split_for_logarithm(fabs(x), &exponent);
  real result = positive_power(exponent, f, y, y_rest);
  if (__builtin_expect(is_rare, 0)) {
    const real size = fabs(x);
    const bool is_whole = (parity != PARITY_OF_Y) | (rint(y) == y);
    const bool is_odd = parity == PARITY_OF_Y ? is_whole & (rint(HALF * y) != HALF * y) : parity;
    result = choose((size == 0) | (size == INFINITE), choose((size == 0) == (y < 0), INFINITE, (real)0), result);
    result = negate_if(is_odd & has_sign_bit(x), choose(size == 1, size, result));
    result = choose(((x < 0) & (x > -INFINITE) & !is_whole) | (x != x) | ((y != y) & (x != 1)), UNDEFINED, result);
  }
  return result;
}

// For n from 0 to 7. A constant n leaves only its products.
HELPER real small_power(real x, int n) {
  const real square = x * x;
  return choose(n & 1, x, (real)1) * choose(n & 2, square, (real)1) * choose(n & 4, square * square, (real)1);
}

BINARY(pow, real) {
  if ((y >= 0) & (y < 8) & (rint(y) == y)) return small_power(x, (int)y);
  return general_power(x, y, 0, PARITY_OF_Y);
}

BINARY(powr, real) {
  const bool is_undefined = ((y == 0) & ((x == 0) | (x == INFINITE))) | ((x == 1) & (fabs(y) == INFINITE));
  return choose(is_undefined | !(x >= 0) | (y != y), UNDEFINED, pow(fabs(x), y));
}

// What is lost in converting n to `real`.
#define conversion_rest(n) PICK(((real)((n) & ~0xff) - (real)(n)) + (real)((n) & 0xff), 0.0)

BINARY(pown, int) {
  if ((uint)y < 8) return small_power(x, y);
  return general_power(x, y, conversion_rest(y), y & 1);
}

BINARY(rootn, int) {
  const real inverse = 1 / (real)y;
  const real result = general_power(x, inverse, fma(-inverse, y, 1) * inverse, y & 1);
  return choose((y == 0) | ((x < 0) & !(y & 1)), UNDEFINED, result);
}

// Newton's method on 1 / cbrt, which needs no division, from a guess within 3e-4.
UNARY(cbrt) {
#if SINGLE
  if (__tenon_is_ptx()) {
    const float size = fabs(x);
    const float guess = __nvvm_ex2_approx_ftz_f(__nvvm_lg2_approx_f(size) * (1.0f / 3));
    const float better = fma(fma(-size, reciprocal(guess * guess), guess), -1.0f / 3, guess);
    return choose(is_zero_or_not_finite(x), x, copysign(better, x));
  }
#endif
  int exponent;
  const real fraction = split(fabs(x), HALF, &exponent);
  const int third = ((exponent + 1200) * 21846 >> 16) - 400;
  const int left = exponent - 3 * third;
  const real reduced = fraction * power_of_two(left);
  real inverse = POLYNOMIAL(fraction, 1.9459001f, -2.0547397f, 1.620283f, -0.5117294f);
  inverse *= left == 0 ? 1.0f : left == 1 ? 0.7937005f : 0.6299605f;
  // A GPU guesses within 1e-6, which saves a step.
  if (__tenon_is_ptx()) inverse = __nvvm_ex2_approx_ftz_f(__nvvm_lg2_approx_ftz_f(reduced) * (-1.0f / 3));
  UNROLLED for (int step = 0; step < PICK(1, 2); ++step) {
    if (step == 1 && __tenon_is_ptx()) break;
    inverse = fma(fma(-reduced * inverse, inverse * inverse, 1), inverse * (real)(1.0 / 3), inverse);
  }
  const real rough = reduced * (inverse * inverse);
  const real root = fma(fma(rough * rough, -rough, reduced), inverse * inverse * (real)(1.0 / 3), rough);
  return choose(is_zero_or_not_finite(x), x, copysign(root * power_of_two(third), x));
}
