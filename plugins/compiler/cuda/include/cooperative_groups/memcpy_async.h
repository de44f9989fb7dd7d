// Copies that a group shares. They are done at once, so waiting is only a barrier.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class _Group, class _T>
__device__ void memcpy_async(const _Group& __group, _T* __to, size_t __room, const _T* __from, size_t __count) {
  for (size_t __i = __group.thread_rank(); __i < __room && __i < __count; __i += __group.size()) {
    __to[__i] = __from[__i];
  }
}

template <class _Group>
__device__ void memcpy_async(const _Group& __group, void* __to, const void* __from, size_t __bytes) {
  if (((size_t)__to | (size_t)__from | __bytes) % sizeof(int) == 0) {
    memcpy_async(__group, (int*)__to, __bytes / sizeof(int), (const int*)__from, __bytes / sizeof(int));
  } else {
    memcpy_async(__group, (char*)__to, __bytes, (const char*)__from, __bytes);
  }
}

template <class _Group>
__device__ void wait(const _Group& __group) {
  __group.sync();
}
template <unsigned _Stages, class _Group>
__device__ void wait_prior(const _Group& __group) {
  __group.sync();
}

}  // namespace cooperative_groups
