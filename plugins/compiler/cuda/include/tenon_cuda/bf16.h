// The part of cuda_bf16.h that is precompiled.
#pragma once

#include <tenon_cuda/fp16.h>

/// A bfloat16 is the upper half of a float.
struct __tenon_bfloat16_format {
  /// Holds any product exactly.
  using __product = double;
  static __device__ float __widen(unsigned __bits) { return __uint_as_float(__bits << 16); }
  static __device__ unsigned short __narrow(float __x) {
    const unsigned __bits = __float_as_uint(__x);
    return (__bits + 0x7fff + (__bits >> 16 & 1)) >> 16;
  }
};

#define __TENON_NAME(before, after) before##bfloat16##after
#define __TENON_SCALAR __nv_bfloat16
#define __TENON_PAIR __nv_bfloat162
#define __TENON_RAW __nv_bfloat16_raw
#define __TENON_RAW_PAIR __nv_bfloat162_raw
#define __TENON_SPLAT __bfloat162bfloat162
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __TENON_CONVERTS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __TENON_SCALAR_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __TENON_PAIR_OPERATORS
#endif
#include <tenon_cuda/narrow_types.h>
