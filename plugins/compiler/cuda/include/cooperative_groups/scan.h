// Prefix sums across the lanes of a group, and the operations that they and reductions take.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#define __TENON_OPERATION(name, value)                               \
  template <class _T>                                                \
  struct name {                                                      \
    __device__ _T operator()(_T __a, _T __b) const { return value; } \
  };
__TENON_OPERATION(plus, __a + __b)
__TENON_OPERATION(less, __b < __a ? __b : __a)
__TENON_OPERATION(greater, __a < __b ? __b : __a)
__TENON_OPERATION(bit_and, __a& __b)
__TENON_OPERATION(bit_or, __a | __b)
__TENON_OPERATION(bit_xor, __a ^ __b)

template <class _Group, class _T, class _Operation = plus<_T>>
__device__ _T inclusive_scan(const _Group& __group, _T __x, _Operation&& __operation = {}) {
#pragma unroll
  for (unsigned __by = 1; __by < 32; __by *= 2) {
    if (__by >= __group.size()) continue;
    const _T __earlier = __group.shfl_up(__x, __by);
    if (__group.thread_rank() >= __by) __x = __operation(__x, __earlier);
  }
  return __x;
}

template <class _Group, class _T, class _Operation = plus<_T>>
__device__ _T exclusive_scan(const _Group& __group, _T __x, _Operation&& __operation = {}) {
  const _T __earlier = __group.shfl_up(inclusive_scan(__group, __x, __operation), 1);
  return __group.thread_rank() == 0 ? _T{} : __earlier;
}

}  // namespace cooperative_groups
