#include <math.h>

#include "check.cuh"

__device__ bool is_near(double got, double wanted, double tolerance) { return fabs(got - wanted) <= tolerance * fabs(wanted); }

TEST(works_on_bits) {
  const unsigned word = 0x12345678u * ONE;
  CHECK(__popc(word) == 13 && __clz(word) == 3 && __ffs(word) == 4 && __brev(word) == 0x1e6a2c48 && __clz(ONE - 1) == 32);
  CHECK(__byte_perm(word, 0xaabbccdd, 0x4170) == 0xdd56aa78 && __funnelshift_l(word, 1, 36) == 0x11);
  CHECK(__umulhi(word, word) == 0x014b66dc && __mulhi(-2 * ONE, 3) == -1 && __umul64hi(~0ull, 5 * ONE) == 4);
  CHECK(__mul24(0x1800000 * ONE, 2) == -0x1000000 && __sad(-3 * ONE, 4, 1) == 8 && __fns(word, 0, 2) == 4);
  CHECK(__vaddus4(word, 0xf0f00101) == 0xffff5779 && __vsadu4(word, 0) == 0x114 && __vcmpgts2(word, 0x7000ffff) == 0xffff);
  CHECK(__dp4a(-1 * ONE, 0x01020304, 100) == 90 && __viaddmax_s32(ONE, 4, 3) == 5 && __vimin3_s32_relu(-ONE, 2, 3) == 0);
}

TEST(rounds_as_asked) {
  const float one = ONE;
  const float tiny = 0x1p-30f * one;
  CHECK(__fadd_ru(one, tiny) == 1 + 0x1p-23f && __fadd_rd(one, -tiny) == 1 - 0x1p-24f && __fadd_rz(one, tiny) == 1);
  CHECK(__fdiv_ru(one, 3) == nextafterf(__fdiv_rd(one, 3), 1) && __fsqrt_ru(2 * one) == nextafterf(__fsqrt_rz(2 * one), 2));
  CHECK(__fmaf_ru(tiny, tiny, one) > 1 && __fma_rd(-tiny, tiny, 1.0) < 1 && __dmul_ru(0.1 * one, 0.1) > __dmul_rd(0.1, 0.1));
  CHECK(__fmaf_rz(one - 1, -one, 1.5f) == 1.5f && __fma_ru(one - 1, one, 0) == 0 && __fsqrt_rd(-0.0f * one) == 0);
  CHECK(__float2int_rn(2.5f * one) == 2 && __float2int_rd(-tiny) == -1 && __float2uint_ru(tiny) == 1);
  CHECK(__int2float_rz(0x7fffffff * ONE) == 0x1.fffffep30f && __double2float_ru(1 + 1e-12 * one) > 1);
  CHECK(lrintf(3.5f * one) == 4 && llround(-2.5 * one) == -3 && __saturatef(7 * one) == 1);
}

TEST(has_the_math_library) {
  const double half = 0.5 * ONE;
  CHECK(is_near(erfinv(half), 0.47693627620446987, 2e-15) && is_near(normcdfinv(0.05 * half), -1.9599639845400542, 2e-15));
  CHECK(is_near(normcdf(half), 0.69146246127401310, 2e-15) && is_near(erfcx(half), 0.61569034419292587, 2e-15));
  CHECK(is_near(j0(half), 0.93846980724081290, 2e-15) && is_near(cyl_bessel_i0(half), 1.0634833707413235, 2e-15));
  CHECK(is_near(rcbrt(16 * half), 0.5, 3e-16) && is_near(norm3df(2, 3, 12 * half), 7, 4e-7) && is_near(rhypot(3.0, 8 * half), 0.2, 5e-16));
  CHECK(is_near(__expf(half), 1.6487212707, 1e-6) && is_near(__powf(4, half), 2, 1e-6) && is_near(__fdividef(1, half), 2, 1e-6));
  CHECK(is_near(jn(2, half), 0.030604023458682641, 1e-10) && isnan(jn(-ONE, half)) && isnan(ynf(-ONE, half)));
  CHECK(isinf(cyl_bessel_i0(1e308 * ONE)));
  int exponent;
  float whole, sine, cosine;
  sincospif(half, &sine, &cosine);
  CHECK(frexpf(24 * half, &exponent) == 0.75f && exponent == 4 && modff(5 * half, &whole) == 0.5f && whole == 2);
  CHECK(sine == 1 && cosine == 0 && ilogb(half) == -1 && scalbnf(half, 3) == 4);
}
