// CUDA's keywords and macros, and the parts of the standard library that NVRTC has built in.
#pragma once

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 12000
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__

#define __host__ __attribute__((__host__))
#define __device__ __attribute__((__device__))
#define __global__ __attribute__((__global__))
#define __shared__ __attribute__((__shared__))
#define __constant__ __attribute__((__constant__))
#define __managed__ __device__
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__ __align__
#define __cluster_dims__(...)
#define __device_builtin__
#define __forceinline__ __inline__
#define __grid_constant__
#define __inline_hint__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __nv_pure__

#define __TENON_INLINE __device__ inline
/// Marks a declaration that no kernel may reach. Code that none reaches may still call it.
#define __TENON_REFUSED(what) __device__ __attribute__((__error__(what " only on CUDA devices")))

#include <tenon_cuda/primitives.h>

#define NULL __null
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;

extern "C" __device__ int printf(const char*, ...);

#define __trap __builtin_trap
#define __brkpt __builtin_trap
__TENON_INLINE void __prof_trigger(int) {}

/// Keeps a parameter out of template argument deduction.
template <class _T>
struct __tenon_same {
  using __type = _T;
};
template <class _T>
using __tenon_given = typename __tenon_same<_T>::__type;

namespace std {

template <class _T>
class initializer_list {
  const _T* __first_ = nullptr;
  ::size_t __count_ = 0;

 public:
  constexpr ::size_t size() const noexcept { return __count_; }
  constexpr const _T* begin() const noexcept { return __first_; }
  constexpr const _T* end() const noexcept { return __first_ + __count_; }
};

template <class _T>
constexpr auto&& move(_T&& __x) noexcept {
  return static_cast<__remove_reference_t(_T)&&>(__x);
}
template <class _T, class _U>
constexpr _T&& forward(_U&& __x) noexcept {
  return static_cast<_T&&>(__x);
}

}  // namespace std
