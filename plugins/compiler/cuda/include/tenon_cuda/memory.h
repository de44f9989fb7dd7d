// The heap, pitched arrays, block copies, and loads and stores with cache hints.
#pragma once

extern "C" __device__ void* malloc(size_t);
extern "C" __device__ void free(void*);

__TENON_INLINE void* operator new(size_t __bytes) { return malloc(__bytes); }
__TENON_INLINE void* operator new[](size_t __bytes) { return malloc(__bytes); }
__TENON_INLINE void* operator new(size_t, void* __place) noexcept { return __place; }
__TENON_INLINE void* operator new[](size_t, void* __place) noexcept { return __place; }
__TENON_INLINE void operator delete(void* __p) noexcept { free(__p); }
__TENON_INLINE void operator delete[](void* __p) noexcept { free(__p); }

struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};

__TENON_INLINE void* memcpy(void* __to, const void* __from, size_t __bytes) {
  return __builtin_memcpy(__to, __from, __bytes);
}
__TENON_INLINE void* memset(void* __to, int __byte, size_t __bytes) { return __builtin_memset(__to, __byte, __bytes); }

template <class _T>
__device__ _T __ldg(const _T* __p) {
  return *__p;
}
#define __ldca __ldg
#define __ldcs __ldg
#define __ldlu __ldg

/// Kernels poll with the loads that bypass a cache, so these read memory each time.
template <class _T>
__device__ _T __ldcv(const _T* __p) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return *__p;
}
#define __ldcg __ldcv

template <class _T>
__device__ void __stwb(_T* __p, __tenon_given<_T> __x) {
  *__p = __x;
}
#define __stcg __stwb
#define __stcs __stwb
#define __stwt __stwb
