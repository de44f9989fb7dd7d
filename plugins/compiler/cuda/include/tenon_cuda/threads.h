// A thread's place in the grid, the block's barriers, and the clock.
#pragma once

#include <tenon_cuda/atomics.h>
#include <tenon_cuda/vectors.h>

// The compiler turns reads of these into queries.
extern const __device__ uint3 threadIdx __asm("__tenon_thread_index"), blockIdx __asm("__tenon_block_index");
extern const __device__ dim3 blockDim __asm("__tenon_block_size"), gridDim __asm("__tenon_grid_size");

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
