// __half and __half2.
#pragma once

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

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

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
