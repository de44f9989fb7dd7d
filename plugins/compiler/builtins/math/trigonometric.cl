// Sine, cosine and tangent, for any argument.

#if SINGLE
static __constant double pieces_of_two_over_pi[] = {0xa2f983p-24, 0x6e4e44p-48, 0x1529fcp-72, 0x2757d1p-96,
                                                    0xf534ddp-120, 0xc0db62p-144, 0x95993cp-168, 0x439041p-192};

// Each product with a piece is exact, and so is the sum wherever it cancels. Every lane reads the same piece.
HELPER float reduce_large(float x, uint* quadrant) {
  double whole = 0x1.8p52;
  double rest = 0;
  _Pragma("nounroll") for (int i = 0; i < 8; ++i) {
    const double product = (double)x * pieces_of_two_over_pi[i];
    rest += __builtin_fma(-4, __builtin_rint(0.25 * product), product);
    whole += __builtin_rint(rest);
    rest -= __builtin_rint(rest);
  }
  *quadrant = as_ulong(whole);
  return rest * M_PI_2;
}
#else
// Scaled by 2^200, so that the last is a normal number.
static __constant double long_pieces_of_two_over_pi[] = {
    0xa2f9836e4ep160, 0x441529fc27p120, 0x57d1f534ddp80, 0xc0db629599p40, 0x3c439041fep0,
    0x5163abdebbp-40, 0xc561b7246ep-80, 0x3a424dd2e0p-120, 0x06492eea09p-160, 0xd1921cfe1dp-200,
    0xeb1cb129a7p-240, 0x3ee88235f5p-280, 0x2ebb4484e9p-320, 0x9c7026b45fp-360, 0x7e413991d6p-400,
    0x39835339f4p-440, 0x9c845f8bbdp-480, 0xf9283b1ff8p-520, 0x97ffde0598p-560, 0x0fef2f118bp-600,
    0x5a0a6d1f6dp-640, 0x367ecf27cbp-680, 0x09b74f463fp-720, 0x669e5fea2dp-760, 0x7527bac7ebp-800,
    0xe5f17b3d07p-840, 0x39f78a5292p-880, 0xea6bfb5fb1p-920, 0x1f8d5d0856p-960};

// Adds to a number in two parts, and moves the sum's nearest integer to `whole`.
static void add_quarter_turns(double term, double* whole, double* high, double* low) {
  term = __builtin_fma(-4, __builtin_rint(0.25 * term), term);
  const double sum = *high + term;
  const double arrived = sum - *high;
  const double lost = *low + ((*high - (sum - arrived)) + (term - arrived));
  const double rest = sum - __builtin_rint(sum);
  *whole += __builtin_rint(sum);
  *high = rest + lost;
  *low = lost - (*high - rest);
}

// As for float, with products and sums in two parts. It is slow, but short: each use of a function holds a copy.
HELPER double reduce_large(double x, ulong* quadrant) {
  double whole = 0x1.8p52;
  double high = 0;
  double low = 0;
  x *= 0x1p-200;
  _Pragma("nounroll") for (int i = 0; i < 2 * 29; ++i) {
    const double piece = long_pieces_of_two_over_pi[i / 2];
    add_quarter_turns(i % 2 == 0 ? x * piece : __builtin_fma(x, piece, -x * piece), &whole, &high, &low);
  }
  *quadrant = as_ulong(whole);
  return __builtin_fma(high, M_PI_2, __builtin_fma(high, PI_REST / 2, low * M_PI_2));
}
#endif

// x less the nearest multiple of pi/2, and in the low bits of `y` which multiple that is. Having no pointer lets sine
// and cosine share one call.
HELPER real_pair reduce_angle(real x) {
  const real rounded = fma(x, PICK(M_2_PI_F, M_2_PI), ROUNDER);
  const real n = rounded - ROUNDER;
  real rest = fma(n, PICK(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), fma(n, -PI_REST / 2, fma(n, -PI / 2, x)));
  real_bits quadrant = bits_of(rounded);
  if (__builtin_expect(fabs(x) > PICK(0x1p16f, 0x1p40), 0)) rest = reduce_large(x, &quadrant);
  return (real_pair)(rest, from_bits(quadrant));
}

// The same for pi * x. Nothing is rounded before the last multiplication.
HELPER real reduce_half_turns(real x, real_bits* quadrant) {
  const real within_turn = fma(-2, rint(HALF * x), x);
  const real rounded = fma(2, within_turn, ROUNDER);
  const real rest = fma(-HALF, rounded - ROUNDER, within_turn);
  *quadrant = bits_of(rounded);
  return fma(rest, PI, rest * PI_REST);
}

// sin(x + quadrant * pi/2) for |x| <= pi/4.
HELPER real sine_in_quadrant(real x, real_bits quadrant) {
  const real z = x * x;
#if SINGLE
  const real tail = POLYNOMIAL(z, -0.166666538f, 0.00833210163f, -0.000195067973f);
  const real cosine = POLYNOMIAL(z, 1.0f, -0.5f, 0.0416666456f, -0.00138873013f, 2.44306648e-05f);
#else
  const real tail = POLYNOMIAL(z, -0.1666666666666663, 0.008333333333321863, -0.00019841269829383828,
                               2.7557313548278364e-06, -2.5050735961310674e-08, 1.5895523699318514e-10);
  const real cosine = POLYNOMIAL(z, 1.0, -0.5, 0.041666666666666595, -0.0013888888888873344, 2.480158728899346e-05,
                                 -2.7557314210213236e-07, 2.087570379303782e-09, -1.1358629680592676e-11);
#endif
  const real size = choose(has_sign_bit(from_bits(quadrant << (8 * sizeof x - 1))), cosine, fma(x * z, tail, x));
  return from_bits(bits_of(size) ^ quadrant >> 1 << (8 * sizeof x - 1));
}

HELPER real sincos_of(real x, real* cosine) {
  const real_pair reduced = reduce_angle(x);
  *cosine = sine_in_quadrant(reduced.x, bits_of(reduced.y) + 1);
  return choose(x == 0, x, sine_in_quadrant(reduced.x, bits_of(reduced.y)));
}
WITH_SECOND_RESULT(sincos, real, real, OF_X)

UNARY(sin) {
  real cosine;
  return sincos_of(x, &cosine);
}

UNARY(cos) {
  real cosine;
  sincos_of(x, &cosine);
  return cosine;
}

UNARY(tan) {
  real cosine;
  const real sine = sincos_of(x, &cosine);
  return choose(x == 0, x, ratio(sine, cosine));
}

UNARY(sinpi) {
  real_bits quadrant;
  const real rest = reduce_half_turns(x, &quadrant);
  const real sine = sine_in_quadrant(rest, quadrant);
  return choose(sine == 0, copysign((real)0, x), sine);
}

// Adding zero makes a zero positive.
UNARY(cospi) {
  real_bits quadrant;
  const real rest = reduce_half_turns(x, &quadrant);
  return sine_in_quadrant(rest, quadrant + 1) + 0;
}

UNARY(tanpi) { return sinpi(x) / cospi(x); }
