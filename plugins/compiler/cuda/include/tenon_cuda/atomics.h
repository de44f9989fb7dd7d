// Atomics and fences. As on a GPU, an atomic orders nothing but itself.
#pragma once

#include <tenon_cuda/vectors.h>

#define __TENON_ATOMIC(name, builtin, T) \
  __TENON_INLINE T name(T* __p, T __x) { return builtin(__p, __x, __ATOMIC_RELAXED); }

#define __TENON_ATOMIC_SWAP(T)                                                                     \
  __TENON_INLINE T atomicCAS(T* __p, T __expected, T __x) {                                        \
    __atomic_compare_exchange_n(__p, &__expected, __x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return __expected;                                                                             \
  }

#define __TENON_INTEGER_ATOMICS(T)                   \
  __TENON_ATOMIC(atomicAdd, __atomic_fetch_add, T)   \
  __TENON_ATOMIC(atomicMin, __atomic_fetch_min, T)   \
  __TENON_ATOMIC(atomicMax, __atomic_fetch_max, T)   \
  __TENON_ATOMIC(atomicAnd, __atomic_fetch_and, T)   \
  __TENON_ATOMIC(atomicOr, __atomic_fetch_or, T)     \
  __TENON_ATOMIC(atomicXor, __atomic_fetch_xor, T)   \
  __TENON_ATOMIC(atomicExch, __atomic_exchange_n, T) \
  __TENON_ATOMIC_SWAP(T)

__TENON_INTEGER_ATOMICS(int)
__TENON_INTEGER_ATOMICS(unsigned)
__TENON_INTEGER_ATOMICS(unsigned long long)
__TENON_ATOMIC(atomicSub, __atomic_fetch_sub, int)
__TENON_ATOMIC(atomicSub, __atomic_fetch_sub, unsigned)
__TENON_ATOMIC(atomicMin, __atomic_fetch_min, long long)
__TENON_ATOMIC(atomicMax, __atomic_fetch_max, long long)
__TENON_ATOMIC(atomicAnd, __atomic_fetch_and, long long)
__TENON_ATOMIC(atomicOr, __atomic_fetch_or, long long)
__TENON_ATOMIC(atomicXor, __atomic_fetch_xor, long long)
__TENON_ATOMIC(atomicAdd, __atomic_fetch_add, float)
__TENON_ATOMIC(atomicAdd, __atomic_fetch_add, double)
__TENON_ATOMIC_SWAP(unsigned short)

__TENON_INLINE float atomicExch(float* __p, float __x) {
  return __builtin_bit_cast(float, atomicExch((int*)__p, __builtin_bit_cast(int, __x)));
}

/// Stores `__change(old)`, and returns the old value.
template <class _T, class _Change>
__device__ _T __tenon_update(_T* __p, _Change __change) {
  for (_T __guess = 0;;) {
    const _T __found = atomicCAS(__p, __guess, __change(__guess));
    if (__found == __guess) return __found;
    __guess = __found;
  }
}

// As templates, these cost nothing until they are used.
template <class = void>
__device__ unsigned atomicInc(unsigned* __p, unsigned __last) {
  return __tenon_update(__p, [=](auto __old) { return __old >= __last ? 0 : __old + 1; });
}
template <class = void>
__device__ unsigned atomicDec(unsigned* __p, unsigned __last) {
  return __tenon_update(__p, [=](auto __old) { return __old == 0 || __old > __last ? __last : __old - 1; });
}

// Before sm_90 a source may have its own, which a template gives way to.
template <class = void>
__device__ float2 atomicAdd(float2* __p, float2 __a) {
  return {atomicAdd(&__p->x, __a.x), atomicAdd(&__p->y, __a.y)};
}
template <class = void>
__device__ float4 atomicAdd(float4* __p, float4 __a) {
  return {atomicAdd(&__p->x, __a.x), atomicAdd(&__p->y, __a.y), atomicAdd(&__p->z, __a.z), atomicAdd(&__p->w, __a.w)};
}

#define __TENON_SCOPE(name, scope)                          \
  template <class _T, class... _Values>                     \
  __device__ _T name##scope(_T* __p, _Values... __values) { \
    return name(__p, __values...);                          \
  }
#define __TENON_SCOPES(name) __TENON_SCOPE(name, _block) __TENON_SCOPE(name, _system)
__TENON_SCOPES(atomicAdd)
__TENON_SCOPES(atomicSub)
__TENON_SCOPES(atomicMin)
__TENON_SCOPES(atomicMax)
__TENON_SCOPES(atomicAnd)
__TENON_SCOPES(atomicOr)
__TENON_SCOPES(atomicXor)
__TENON_SCOPES(atomicInc)
__TENON_SCOPES(atomicDec)
__TENON_SCOPES(atomicExch)
__TENON_SCOPES(atomicCAS)

/// One host thread runs a whole block.
__TENON_INLINE void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
__TENON_INLINE void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
#define __threadfence_system __threadfence
