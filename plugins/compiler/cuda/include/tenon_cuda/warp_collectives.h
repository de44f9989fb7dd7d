// Matches and reductions across a warp, and the warp functions from before masks were added.
#pragma once

/// Folds the values of the active lanes in `__mask`, lowest first, with `__fold(result, value, lane)`.
template <class _Result, class _T, class _Fold>
__device__ _Result __tenon_fold_lanes(unsigned __mask, _T __x, _Result __result, _Fold __fold) {
  const unsigned __members = __ballot_sync(__mask, 1);
#pragma nounroll
  for (unsigned __lane = 0; __lane < 32; ++__lane) {
    const _T __other = __tenon_from_lane(__x, __lane);
    if (__members >> __lane & 1) __result = __fold(__result, __other, __lane);
  }
  return __result;
}

template <class _T>
__device__ unsigned __match_any_sync(unsigned __mask, _T __x) {
  const auto __promoted = +__x;
  unsigned long __bits = 0;
  __builtin_memcpy(&__bits, &__promoted, sizeof __promoted);
  return __tenon_fold_lanes(__mask, __bits, 0u, [=](unsigned __same, unsigned long __other, unsigned __lane) {
    return __same | (unsigned)(__other == __bits) << __lane;
  });
}

template <class _T>
__device__ unsigned __match_all_sync(unsigned __mask, _T __x, int* __all_same) {
  *__all_same = __match_any_sync(__mask, __x) == __ballot_sync(__mask, 1);
  return *__all_same ? __mask : 0;
}

#define __TENON_WARP_REDUCTION(name, T, identity, combined)                                               \
  __TENON_INLINE T __reduce_##name##_sync(unsigned __mask, T __x) {                                       \
    return __tenon_fold_lanes<T>(__mask, __x, identity, [](T __a, T __b, unsigned) { return combined; }); \
  }
__TENON_WARP_REDUCTION(add, int, 0, (unsigned)__a + __b)
__TENON_WARP_REDUCTION(add, unsigned, 0, __a + __b)
__TENON_WARP_REDUCTION(min, int, __x, min(__a, __b))
__TENON_WARP_REDUCTION(min, unsigned, __x, min(__a, __b))
__TENON_WARP_REDUCTION(max, int, __x, max(__a, __b))
__TENON_WARP_REDUCTION(max, unsigned, __x, max(__a, __b))
__TENON_WARP_REDUCTION(and, unsigned, __x, __a& __b)
__TENON_WARP_REDUCTION(or, unsigned, 0, __a | __b)
__TENON_WARP_REDUCTION(xor, unsigned, 0, __a ^ __b)

#define __TENON_WITHOUT_MASK(name)                  \
  template <class... _Arguments>                    \
  __device__ auto name(_Arguments... __arguments) { \
    return name##_sync(~0u, __arguments...);        \
  }
__TENON_WITHOUT_MASK(__shfl)
__TENON_WITHOUT_MASK(__shfl_up)
__TENON_WITHOUT_MASK(__shfl_down)
__TENON_WITHOUT_MASK(__shfl_xor)
__TENON_WITHOUT_MASK(__ballot)
__TENON_WITHOUT_MASK(__any)
__TENON_WITHOUT_MASK(__all)
