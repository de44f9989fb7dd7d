// Shuffles and votes. A warp runs in lockstep, so the threads that take part are those that are active at the call.
#pragma once

constexpr int warpSize = 32;

__TENON_INLINE unsigned __tenon_lane_id() { return __tenon_lane(0); }
__TENON_INLINE unsigned __activemask() { return __tenon_ballot(true); }
__TENON_INLINE void __syncwarp(unsigned __mask = ~0u) {
  __tenon_meet(__mask, 'b');
  __tenon_warp_barrier();
}

__TENON_INLINE unsigned __ballot_sync(unsigned __mask, int __vote) {
  __tenon_meet(__mask, 'v');
  return __tenon_ballot(__vote) & __mask;
}
__TENON_INLINE int __any_sync(unsigned __mask, int __vote) { return __ballot_sync(__mask, __vote) != 0; }
__TENON_INLINE int __all_sync(unsigned __mask, int __vote) { return !__any_sync(__mask, !__vote); }
__TENON_INLINE int __uni_sync(unsigned __mask, int __vote) {
  return __all_sync(__mask, __vote) | __all_sync(__mask, !__vote);
}

/// The value that the thread in lane `__source` passes, or zeros if that thread is not active.
template <class _T>
__device__ _T __tenon_from_lane(_T __x, unsigned __source) {
  constexpr unsigned __count = (sizeof(_T) + 3) / 4;
  unsigned __words[__count] = {};
  __builtin_memcpy(__words, &__x, sizeof(_T));
  const unsigned __kept = -(__activemask() >> __source % 32 & 1);
#pragma unroll
  for (unsigned& __word : __words) __word = __tenon_shuffle(__word, __source) & __kept;
  __builtin_memcpy(&__x, __words, sizeof(_T));
  return __x;
}

// The lane that each kind of shuffle reads, in a warp that is cut into groups of `__width` lanes.
__TENON_INLINE unsigned __tenon_lane_at(unsigned __rank, unsigned __width) {
  return (__tenon_lane_id() & -__width & 31) | (__rank & (__width - 1));
}
__TENON_INLINE unsigned __tenon_lane_up(unsigned __by, unsigned __width) {
  return __tenon_lane_id() - ((__tenon_lane_id() & (__width - 1)) >= __by % 32 ? __by % 32 : 0);
}
__TENON_INLINE unsigned __tenon_lane_down(unsigned __by, unsigned __width) {
  return __tenon_lane_id() + ((__tenon_lane_id() & (__width - 1)) + __by % 32 < __width ? __by % 32 : 0);
}
__TENON_INLINE unsigned __tenon_lane_xor(unsigned __bits, unsigned __width) {
  const unsigned __other = __tenon_lane_id() ^ __bits % 32;
  return __other <= (__tenon_lane_id() | (__width - 1)) ? __other : __tenon_lane_id();
}

/// Calls `F(name, lane function, ...)`.
#define __TENON_EACH_SHUFFLE(F, ...)                  \
  F(__shfl_sync, __tenon_lane_at, __VA_ARGS__)        \
  F(__shfl_up_sync, __tenon_lane_up, __VA_ARGS__)     \
  F(__shfl_down_sync, __tenon_lane_down, __VA_ARGS__) \
  F(__shfl_xor_sync, __tenon_lane_xor, __VA_ARGS__)

/// `head` makes it a template or not, and `value` is the __x that travels.
#define __TENON_SHUFFLE(name, lane, head, T, value)                                               \
  head auto name(unsigned __mask, T __x, unsigned __where, int __width = 32) -> decltype(value) { \
    __tenon_meet(__mask, 's');                                                                    \
    return __tenon_from_lane(value, lane(__where, __width));                                      \
  }
// Small integers are promoted.
__TENON_EACH_SHUFFLE(__TENON_SHUFFLE, template <class _T> __device__, _T, +__x)
