// What every CUDA C++ source sees without an include.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __grid_constant__
#define __forceinline__ __inline__
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

#include <tenon_cuda/primitives.h>

typedef __SIZE_TYPE__ size_t;

struct uint3 {
  unsigned x, y, z;
};

#define threadIdx (uint3{(unsigned)__tenon_local_id(0), (unsigned)__tenon_local_id(1), (unsigned)__tenon_local_id(2)})
#define blockIdx (uint3{(unsigned)__tenon_group_id(0), (unsigned)__tenon_group_id(1), (unsigned)__tenon_group_id(2)})
#define blockDim (uint3{(unsigned)__tenon_local_size(0), (unsigned)__tenon_local_size(1), (unsigned)__tenon_local_size(2)})

// Clang has a built-in function of this name.
#define __syncthreads __tenon_barrier
extern "C" __device__ int printf(const char* format, ...);
