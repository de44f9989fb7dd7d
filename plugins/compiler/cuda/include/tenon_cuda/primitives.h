// What the compiler lowers itself. An axis is a constant 0, 1 or 2.
#pragma once

extern "C" {

__device__ __attribute__((const)) unsigned long __tenon_global_size(unsigned axis);
__device__ __attribute__((const)) unsigned long __tenon_local_id(unsigned axis);
__device__ __attribute__((const)) unsigned long __tenon_local_size(unsigned axis);
__device__ __attribute__((const)) unsigned long __tenon_group_id(unsigned axis);
__device__ void __tenon_barrier();

// A kernel that uses one of these four runs each warp in lockstep.
__device__ __attribute__((const)) unsigned long __tenon_lane(unsigned zero);
/// The value of the thread in lane `source % 32`.
__device__ unsigned __tenon_shuffle(unsigned value, unsigned source);
/// A bit for each lane that is active here and passes `true`.
__device__ unsigned __tenon_ballot(bool vote);
__device__ void __tenon_warp_barrier();

/// Ends the launch with this text, after the caller's line and the thread.
[[noreturn]] __device__ void __tenon_fail(const char* reason);
}
