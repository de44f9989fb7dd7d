#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "check.cuh"

template <class T, class Pair>
__device__ void check_operators(Report* report) {
  const int lane = lane_in_warp();
  T a = lane;
  const T b = 0.5f * ONE;
  CHECK(float(a + b) == lane + 0.5f && float(a * b - b) == (lane - 1) / 2.0f && int(a / b) == 2 * lane);
  CHECK(-a <= a && a != b && (a > b) == (lane > 0) && bool(a) == (lane > 0));
  a += b;
  CHECK(double(++a) == lane + 1.5);
  Pair pair{a, b};
  pair = pair * Pair{b, b} / Pair{b, b};
  CHECK(pair.y == b && __high2float(pair + pair) == 1 && __low2float(__lowhigh2highlow(pair)) == 0.5f);
  CHECK(float(__shfl_xor_sync(~0u, T(lane), 1)) == (lane ^ 1));
  CHECK(__low2float(__shfl_sync(~0u, Pair{T(lane), b}, 3)) == 3);
  CHECK(float(hsqrt(T(16 * ONE))) == 4 && float(hexp(T(ONE - 1))) == 1 && __hisinf(-b / T(0)) == -1);

  __shared__ T sums[2];
  __shared__ Pair pairs;
  if (thread_in_block() == 0) sums[0] = sums[1] = pairs.x = pairs.y = 0;
  __syncthreads();
  atomicAdd(&sums[lane % 2], b);
  atomicAdd(&pairs, Pair{b, -b});
  __syncthreads();
  CHECK(float(sums[0]) == 16 && float(sums[1]) == 16 && __low2float(pairs) == 32 && __high2float(pairs) == -32);
}

TEST(computes_with_halves) {
  static_assert(sizeof(half) == 2 && alignof(half2) == 4);
  check_operators<half, half2>(report);
  CHECK(__half_as_ushort(__float2half(65519.0f * ONE)) == 0x7bff && __hisinf(__float2half(65520.0f * ONE)));
  CHECK(__half_as_ushort(__float2half_ru(1.0001f * ONE)) == 0x3c01 && __half2int_rn(__float2half(2.5f * ONE)) == 2);
  // Rounding to a float first would give a tie.
  CHECK(__half_as_ushort(__double2half((1 + 0x1p-11 + 0x1p-40) * ONE)) == 0x3c01);
  CHECK(__half_as_ushort(__hfma(__float2half(1.5f * ONE), __ushort_as_half(0x3c01), __ushort_as_half(0x8001))) ==
        0x3e01);
  CHECK(__half22float2(__floats2half2_rn(ONE, 2)).y == 2 && __hadd(3 * ONE, 6) == 4);
}

TEST(computes_with_bfloats) {
  static_assert(sizeof(nv_bfloat16) == 2 && alignof(nv_bfloat162) == 4);
  check_operators<nv_bfloat16, nv_bfloat162>(report);
  CHECK(__bfloat162float(__float2bfloat16(257.0f * ONE)) == 256 &&
        __bfloat162float(__int2bfloat16_rn(259 * ONE)) == 260);
  CHECK(__bfloat162float(__float2bfloat16_rz(259.0f * ONE)) == 258);
  CHECK(__hisnan(__float2bfloat16(__int_as_float(0x7f800000 + ONE))));
}
