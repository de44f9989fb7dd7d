// What the compiler lowers itself.
#pragma once

extern "C" {

__device__ void __tenon_barrier();

// A kernel that uses one of these four runs each warp in lockstep.
__device__ __attribute__((__const__)) unsigned long __tenon_lane(unsigned __zero);
/// The value of the thread in lane `__source % 32`.
__device__ unsigned __tenon_shuffle(unsigned __value, unsigned __source);
/// A bit for each lane that is active here and passes `true`.
__device__ unsigned __tenon_ballot(bool __vote);
__device__ void __tenon_warp_barrier();
/// Tells that the lanes in the mask all come to an operation of this kind, though maybe at another place in the source.
__device__ void __tenon_meet(unsigned __mask, char __kind);

/// Ends the launch with this text, after the caller's line and the thread.
__device__ __attribute__((__noreturn__)) void __tenon_fail(const char* __reason);
}
