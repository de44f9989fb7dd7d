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
// The bits of 2/pi, after 32 zeros.
static __constant uint two_over_pi[] = {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,
    0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab, 0xf0cfbc20};

static ulong word_of_two_over_pi(uint bit) {
  return (uint)(upsample(two_over_pi[bit / 32], two_over_pi[bit / 32 + 1]) >> (32 - bit % 32));
}

static ulong long_word_of_two_over_pi(uint bit) {
  return word_of_two_over_pi(bit) << 32 | word_of_two_over_pi(bit + 32);
}

// Multiplies x by the 192 bits of 2/pi that matter at its exponent, modulo 4.
HELPER double reduce_large(double x, uint* quadrant) {
  const ulong digits = (as_ulong(x) & ((1UL << 52) - 1)) | 1UL << 52;
  const uint bit = (as_ulong(fabs(x)) >> 52) - 1045;
  const ulong middle = long_word_of_two_over_pi(bit + 64);
  const ulong low = digits * middle + mul_hi(digits, long_word_of_two_over_pi(bit + 128));
  const ulong turns = digits * long_word_of_two_over_pi(bit) + mul_hi(digits, middle) + (low < digits * middle);
  const uint nearest = (turns + (1UL << 61)) >> 62;
  *quadrant = x < 0 ? -nearest : nearest;
  const long fine = low << 2;
  const long coarse = (turns << 2 | low >> 62) + (fine < 0);
  return fma((double)fine, 0x1p-64, (double)coarse) * copysign(PI * 0x1p-65, x) + (x - x);
}
#endif

// x less the nearest multiple of pi/2, which `quadrant` counts.
HELPER real reduce_angle(real x, uint* quadrant) {
  const real rounded = fma(x, PICK(M_2_PI_F, M_2_PI), ROUNDER);
  const real n = rounded - ROUNDER;
  real rest = fma(n, PICK(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), fma(n, -PI_REST / 2, fma(n, -PI / 2, x)));
  *quadrant = bits_of(rounded);
  if (__builtin_expect(fabs(x) > PICK(0x1p16f, 0x1p40), 0)) rest = reduce_large(x, quadrant);
  return rest;
}

// The same for pi * x. Nothing is rounded before the last multiplication.
HELPER real reduce_half_turns(real x, uint* quadrant) {
  const real within_turn = fma(-2, rint(HALF * x), x);
  const real rounded = fma(2, within_turn, ROUNDER);
  const real rest = fma(-HALF, rounded - ROUNDER, within_turn);
  *quadrant = bits_of(rounded);
  return fma(rest, PI, rest * PI_REST);
}

// sin(x + quadrant * pi/2) for |x| <= pi/4.
HELPER real sine_in_quadrant(real x, uint quadrant) {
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
  return negate_if(quadrant & 2, choose(quadrant & 1, cosine, fma(x * z, tail, x)));
}

HELPER real sincos_of(real x, real* cosine) {
  uint quadrant;
  const real rest = reduce_angle(x, &quadrant);
  *cosine = sine_in_quadrant(rest, quadrant + 1);
  return choose(x == 0, x, sine_in_quadrant(rest, quadrant));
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
  uint quadrant;
  const real rest = reduce_half_turns(x, &quadrant);
  const real sine = sine_in_quadrant(rest, quadrant);
  return choose(sine == 0, copysign((real)0, x), sine);
}

// Adding zero makes a zero positive.
UNARY(cospi) {
  uint quadrant;
  const real rest = reduce_half_turns(x, &quadrant);
  return sine_in_quadrant(rest, quadrant + 1) + 0;
}

UNARY(tanpi) { return sinpi(x) / cospi(x); }
