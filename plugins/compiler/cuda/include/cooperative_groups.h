// Groups of threads: the grid, the block, and parts of a warp.
#pragma once

#define _COOPERATIVE_GROUPS_H_

namespace cooperative_groups {

/// The block, or some lanes of a warp.
class thread_group {
 public:
  /// No lanes stands for the block.
  __device__ explicit thread_group(unsigned __members) : __lanes(__members) {}

  __device__ void sync() const { __lanes == 0 ? __tenon_barrier() : __tenon_warp_barrier(); }
  __device__ unsigned long long num_threads() const { return __lanes == 0 ? __block_size() : __popc(__lanes); }
  __device__ unsigned long long size() const { return num_threads(); }
  __device__ unsigned long long thread_rank() const { return __lanes == 0 ? __block_rank() : __rank_of(__lanes); }

  unsigned __lanes;

 protected:
  static __device__ unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
  static __device__ unsigned __block_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static __device__ unsigned __rank_of(unsigned __members) { return __popc(__members & ~(~0u << __tenon_lane_id())); }
};

class thread_block : public thread_group {
 public:
  __device__ thread_block() : thread_group(0) {}

  static __device__ void sync() { __tenon_barrier(); }
  static __device__ unsigned num_threads() { return __block_size(); }
  static __device__ unsigned size() { return __block_size(); }
  static __device__ unsigned thread_rank() { return __block_rank(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 dim_threads() { return blockDim; }
  static __device__ dim3 group_dim() { return blockDim; }

  struct arrival_token {};
  static __device__ arrival_token barrier_arrive() { return {}; }
  static __device__ void barrier_wait(arrival_token&&) { sync(); }
};

class grid_group {
 public:
  static __TENON_REFUSED("grid-wide sync runs") void sync();
  static __device__ bool is_valid() { return false; }
  static __device__ unsigned long long num_blocks() { return (unsigned long)gridDim.x * gridDim.y * gridDim.z; }
  static __device__ unsigned long long block_rank() {
    return ((unsigned long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __device__ unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static __device__ unsigned long long size() { return num_threads(); }
  static __device__ unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static __device__ dim3 dim_blocks() { return gridDim; }
  static __device__ dim3 group_dim() { return gridDim; }
  static __device__ dim3 block_index() { return blockIdx; }
  static __device__ dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __device__ dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

/// Any lanes of a warp, ranked from the lowest.
class coalesced_group : public thread_group {
 public:
  __device__ explicit coalesced_group(unsigned __members, unsigned __meta_rank = 0, unsigned __meta_size = 1)
      : thread_group(__members), __meta_rank_(__meta_rank), __meta_size_(__meta_size) {}

  static __device__ void sync() { __tenon_warp_barrier(); }
  __device__ unsigned num_threads() const { return __popc(__lanes); }
  __device__ unsigned size() const { return num_threads(); }
  __device__ unsigned thread_rank() const { return __rank_of(__lanes); }
  __device__ unsigned meta_group_rank() const { return __meta_rank_; }
  __device__ unsigned meta_group_size() const { return __meta_size_; }

  template <class _T>
  __device__ _T shfl(_T __x, unsigned __rank) const {
    return __tenon_from_lane(__x, __lane_of(__rank % 32));
  }
  template <class _T>
  __device__ _T shfl_up(_T __x, unsigned __by) const {
    return shfl(__x, thread_rank() - (__by <= thread_rank() ? __by : 0));
  }
  template <class _T>
  __device__ _T shfl_down(_T __x, unsigned __by) const {
    return shfl(__x, thread_rank() + (__by < size() - thread_rank() ? __by : 0));
  }

  __device__ int any(int __vote) const { return __any_sync(__lanes, __vote); }
  __device__ int all(int __vote) const { return __all_sync(__lanes, __vote); }
  __device__ unsigned ballot(int __vote) const { return __by_rank(__tenon_ballot(__vote)); }
  template <class _T>
  __device__ unsigned match_any(_T __x) const {
    return __by_rank(__match_any_sync(__lanes, __x));
  }
  template <class _T>
  __device__ unsigned match_all(_T __x, int& __all_same) const {
    return __by_rank(__match_all_sync(__lanes, __x, &__all_same));
  }

  /// 32 where the group has no such rank.
  __device__ unsigned __lane_of(unsigned __rank) const {
    unsigned __lane = 0;
#pragma unroll
    for (unsigned __step = 16; __step > 0; __step /= 2) {
      __lane += __popc(__lanes & ~(~0u << (__lane + __step))) <= __rank ? __step : 0;
    }
    return __rank < size() ? __lane : 32;
  }

 private:
  __device__ unsigned __by_rank(unsigned __bits) const {
    unsigned __ranks = 0;
#pragma nounroll
    for (unsigned __lane = 0; __lane < 32; ++__lane) {
      __ranks |= ((__bits & __lanes) >> __lane & 1) << __popc(__lanes & ~(~0u << __lane));
    }
    return __ranks;
  }

  unsigned __meta_rank_, __meta_size_;
};

template <unsigned _Size, class _Parent = void>
class thread_block_tile : public thread_block_tile<_Size> {
 public:
  using thread_block_tile<_Size>::thread_block_tile;
};

template <unsigned _Size>
class thread_block_tile<_Size, void> : public coalesced_group {
  static_assert(_Size > 0 && (_Size & (_Size - 1)) == 0, "the size of a tile must be a power of two");
  static_assert(_Size <= 32, "tiles of more than 32 threads run only on CUDA devices");

 public:
  __device__ thread_block_tile(unsigned __meta_rank, unsigned __meta_size)
      : coalesced_group(~0u >> (32 - _Size) << __first(), __meta_rank, __meta_size) {}

  static constexpr unsigned num_threads() { return _Size; }
  static constexpr unsigned size() { return _Size; }
  static __device__ unsigned thread_rank() { return __tenon_lane_id() % _Size; }

#define __TENON_TILE_SHUFFLE(name, lane)                 \
  template <class _T>                                    \
  static __device__ _T name(_T __x, unsigned __where) {  \
    return __tenon_from_lane(__x, lane(__where, _Size)); \
  }
  __TENON_TILE_SHUFFLE(shfl, __tenon_lane_at)
  __TENON_TILE_SHUFFLE(shfl_up, __tenon_lane_up)
  __TENON_TILE_SHUFFLE(shfl_down, __tenon_lane_down)
  __TENON_TILE_SHUFFLE(shfl_xor, __tenon_lane_xor)

  __device__ unsigned ballot(int __vote) const { return __ballot_sync(__lanes, __vote) >> __first(); }

 private:
  static __device__ unsigned __first() { return __tenon_lane_id() & -_Size & 31; }
};

/// A GPU before sm_80 needs this for large tiles.
template <unsigned = 1024>
struct block_tile_memory {};

__TENON_INLINE grid_group this_grid() { return {}; }
__TENON_INLINE thread_block this_thread_block() { return {}; }
template <unsigned _Threads>
__device__ thread_block this_thread_block(block_tile_memory<_Threads>&) {
  return {};
}
__TENON_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class = void>
__device__ thread_block_tile<1> this_thread() {
  return {0, 1};
}

template <unsigned _Size, class _Parent>
__device__ thread_block_tile<_Size, _Parent> tiled_partition(const _Parent& __parent) {
  return {(unsigned)__parent.thread_rank() / _Size, ((unsigned)__parent.size() + _Size - 1) / _Size};
}

__TENON_INLINE coalesced_group tiled_partition(const coalesced_group& __parent, unsigned __size) {
  const unsigned __tile = __parent.thread_rank() / __size;
  const unsigned __span =
      ~0u << __parent.__lane_of(__tile * __size) & ~(~0u << __parent.__lane_of((__tile + 1) * __size));
  return coalesced_group(__parent.__lanes & __span, __tile, (__parent.size() + __size - 1) / __size);
}
__TENON_INLINE thread_group tiled_partition(const thread_group& __parent, unsigned __size) {
  if (__size > 32) __tenon_fail("asked for a tile of more than 32 threads");
  const unsigned __warp = ~(~0u << (thread_block::size() - (thread_block::thread_rank() & ~31u)));
  return tiled_partition(coalesced_group(__parent.__lanes != 0 ? __parent.__lanes : __warp), __size);
}

template <class _Label>
__device__ coalesced_group labeled_partition(const coalesced_group& __parent, _Label __label) {
  const unsigned __members = __match_any_sync(__parent.__lanes, __label);
  const unsigned __leaders = __ballot_sync(__parent.__lanes, __ffs(__members) - 1 == __tenon_lane_id());
  return coalesced_group(__members, __popc(__leaders & ((__members & -__members) - 1)), __popc(__leaders));
}
__TENON_INLINE coalesced_group binary_partition(const coalesced_group& __parent, bool __side) {
  const unsigned __yes = __ballot_sync(__parent.__lanes, __side);
  const bool __is_whole = __yes == 0 || __yes == __parent.__lanes;
  return coalesced_group(__side ? __yes : __parent.__lanes & ~__yes, __side && !__is_whole, __is_whole ? 1 : 2);
}
__TENON_INLINE coalesced_group labeled_partition(const coalesced_group& __parent, bool __label) {
  return binary_partition(__parent, __label);
}

template <class _Group>
__device__ void sync(const _Group& __group) {
  __group.sync();
}
template <class _Group>
__device__ auto thread_rank(const _Group& __group) {
  return __group.thread_rank();
}
template <class _Group>
__device__ auto group_size(const _Group& __group) {
  return __group.size();
}

template <class _Group, class _Function, class... _Arguments>
__device__ void invoke_one(const _Group& __group, _Function&& __function, _Arguments&&... __arguments) {
  if (__group.thread_rank() == 0) __function(static_cast<_Arguments&&>(__arguments)...);
}
template <class _Group, class _Function, class... _Arguments>
__device__ auto invoke_one_broadcast(const _Group& __group, _Function&& __function, _Arguments&&... __arguments) {
  __decay(decltype(__function(static_cast<_Arguments&&>(__arguments)...))) __result{};
  if (__group.thread_rank() == 0) __result = __function(static_cast<_Arguments&&>(__arguments)...);
  return __group.shfl(__result, 0);
}

}  // namespace cooperative_groups
