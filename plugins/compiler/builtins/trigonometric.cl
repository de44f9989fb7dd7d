// Sine, cosine and tangent of floats, for any argument.

// The bits of 2/pi, after 32 zeros.
static __constant uint two_over_pi[] = {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};

static ulong word_of_two_over_pi(uint bit) {
  return (uint)(upsample(two_over_pi[bit / 32], two_over_pi[bit / 32 + 1]) >> (32 - bit % 32));
}

// Multiplies x by the 96 bits of 2/pi that matter at its exponent, modulo 4.
static float reduce_large(float x, uint* quadrant) {
  const ulong digits = (as_uint(x) & 0x7fffff) | 0x800000;
  const uint bit = ((as_uint(x) >> 23) & 0xff) - 120;
  const ulong turns = (digits * word_of_two_over_pi(bit) << 32) + digits * word_of_two_over_pi(bit + 32) +
                      (digits * word_of_two_over_pi(bit + 64) >> 32);
  const uint nearest = (turns + (1UL << 61)) >> 62;
  const float rest = (float)(long)(turns << 2) * 0x1.921fb6p-64f;
  *quadrant = x < 0.0f ? -nearest : nearest;
  return choose(x < 0.0f, -rest, rest) + (x - x);
}

// x less the nearest multiple of pi/2, which `quadrant` counts.
static float reduce_angle(float x, uint* quadrant) {
  const float rounded = fma(x, M_2_PI_F, ROUNDER);
  const float n = rounded - ROUNDER;
  float rest = fma(n, 0x1.ee59dap-50f, fma(n, 0x1.777a5cp-25f, fma(n, -0x1.921fb6p0f, x)));
  *quadrant = as_uint(rounded);
  if (__builtin_expect(fabs(x) > 0x1p16f, 0)) rest = reduce_large(x, quadrant);
  return rest;
}

static float sine_near_zero(float x) {
  const float z = x * x;
  return fma(x * z, HORNER3(z, -0.166666538f, 0.00833210163f, -0.000195067973f), x);
}

static float cosine_near_zero(float x) {
  const float z = x * x;
  return HORNER5(z, 1.0f, -0.5f, 0.0416666456f, -0.00138873013f, 2.44306648e-05f);
}

static float sine_in_quadrant(float x, uint quadrant) {
  const float value = choose(quadrant & 1, cosine_near_zero(x), sine_near_zero(x));
  return as_float(as_uint(value) ^ (quadrant & 2) << 30);
}

FLOAT_FUNCTION(sin) {
  uint quadrant;
  const float rest = reduce_angle(x, &quadrant);
  return choose(x == 0.0f, x, sine_in_quadrant(rest, quadrant));
}

FLOAT_FUNCTION(cos) {
  uint quadrant;
  const float rest = reduce_angle(x, &quadrant);
  return sine_in_quadrant(rest, quadrant + 1);
}

FLOAT_FUNCTION(tan) {
  uint quadrant;
  const float rest = reduce_angle(x, &quadrant);
  return choose(x == 0.0f, x, sine_in_quadrant(rest, quadrant) / sine_in_quadrant(rest, quadrant + 1));
}

#define SINCOS_OF_SIZE(n, space)                              \
  BUILTIN float##n sincos(float##n x, space float##n* cosine) { \
    *cosine = cos(x);                                         \
    return sin(x);                                            \
  }
#define SINCOS(space, unused) EACH_SIZE(SINCOS_OF_SIZE, space)
EACH_WRITABLE_SPACE(SINCOS, )
