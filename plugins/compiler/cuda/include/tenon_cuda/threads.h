// A thread's place in the grid, the block's barriers, and the clock.
#pragma once

#include <tenon_cuda/atomics.h>
#include <tenon_cuda/vectors.h>

__TENON_INLINE unsigned long __tenon_group_count(unsigned __axis) {
  if (__axis == 0) return __tenon_global_size(0) / __tenon_local_size(0);
  return __axis == 1 ? __tenon_global_size(1) / __tenon_local_size(1) : __tenon_global_size(2) / __tenon_local_size(2);
}

#define __TENON_AXIS(field, query, axis)                     \
  __declspec(property(get = __read_##field)) unsigned field; \
  static __device__ unsigned __read_##field() { return query(axis); }

#define __TENON_GRID_VARIABLE(name, query)                                             \
  extern const __device__ struct __tenon_##name {                                      \
    __TENON_AXIS(x, query, 0)                                                          \
    __TENON_AXIS(y, query, 1)                                                          \
    __TENON_AXIS(z, query, 2)                                                          \
    __device__ operator uint3() const { return {__read_x(), __read_y(), __read_z()}; } \
    __device__ operator dim3() const { return {__read_x(), __read_y(), __read_z()}; }  \
  } name;

__TENON_GRID_VARIABLE(threadIdx, __tenon_local_id)
__TENON_GRID_VARIABLE(blockIdx, __tenon_group_id)
__TENON_GRID_VARIABLE(blockDim, __tenon_local_size)
__TENON_GRID_VARIABLE(gridDim, __tenon_group_count)

// Clang has a built-in function of this name.
#define __syncthreads __tenon_barrier

__TENON_INLINE int __syncthreads_count(int __vote) {
  __shared__ int __votes;
  // Until the first barrier, threads may still be reading an earlier count.
  __tenon_barrier();
  __votes = 0;
  __tenon_barrier();
  if (__vote) atomicAdd(&__votes, 1);
  __tenon_barrier();
  return __votes;
}
__TENON_INLINE int __syncthreads_and(int __vote) { return __syncthreads_count(!__vote) == 0; }
__TENON_INLINE int __syncthreads_or(int __vote) { return __syncthreads_count(__vote) != 0; }

__TENON_INLINE long long clock64() { return __builtin_readcyclecounter(); }
__TENON_INLINE clock_t clock() { return clock64(); }
/// CUDA allows any sleep to last no time.
__TENON_INLINE void __nanosleep(unsigned) {}
