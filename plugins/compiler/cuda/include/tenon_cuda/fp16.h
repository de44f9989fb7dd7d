// The part of cuda_fp16.h that is precompiled.
#pragma once

/// How the bits of a __half stand for a float.
struct __tenon_half_format {
  /// Holds any product exactly.
  using __product = float;
  static __device__ float __widen(unsigned short __bits) { return __builtin_bit_cast(_Float16, __bits); }
  static __device__ unsigned short __narrow(float __x) { return __builtin_bit_cast(unsigned short, (_Float16)__x); }
};

#define __TENON_NAME(before, after) before##half##after
#define __TENON_SCALAR __half
#define __TENON_PAIR __half2
#define __TENON_RAW __half_raw
#define __TENON_RAW_PAIR __half2_raw
#define __TENON_SPLAT __half2half2
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __TENON_CONVERTS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __TENON_SCALAR_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __TENON_PAIR_OPERATORS
#endif
#include <tenon_cuda/narrow_types.h>
