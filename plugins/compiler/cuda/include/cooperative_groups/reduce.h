// Reductions across the lanes of a group. Each lane gets the result.
#pragma once

#include <cooperative_groups/scan.h>

namespace cooperative_groups {

template <unsigned _Size, class _Parent, class _T, class _Operation>
__device__ _T reduce(const thread_block_tile<_Size, _Parent>& __tile, _T __x, _Operation&& __operation) {
#pragma unroll
  for (unsigned __bit = _Size / 2; __bit > 0; __bit /= 2) __x = __operation(__x, __tile.shfl_xor(__x, __bit));
  return __x;
}

template <class _T, class _Operation>
__device__ _T reduce(const coalesced_group& __group, _T __x, _Operation&& __operation) {
  return __group.shfl(inclusive_scan(__group, __x, __operation), __group.size() - 1);
}

}  // namespace cooperative_groups
