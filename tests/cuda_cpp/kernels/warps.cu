#include "check.cuh"

constexpr unsigned everyone = 0xffffffff;

TEST(shuffles) {
  const int lane = lane_in_warp();
  const int id = thread_in_grid();
  CHECK(__shfl_sync(everyone, id, 5) == id - lane + 5);
  CHECK(__shfl_sync(everyone, lane, lane - 1) == (lane + 31) % 32);
  CHECK(__shfl_sync(everyone, lane, 10, 8) == lane / 8 * 8 + 2);
  CHECK(__shfl_up_sync(everyone, lane, 3 * ONE, 16) == (lane % 16 < 3 ? lane : lane - 3));
  CHECK(__shfl_down_sync(everyone, 0.5 * lane, 7) == 0.5 * (lane < 25 ? lane + 7 : lane));
  CHECK(__shfl_xor_sync(everyone, (long long)lane << 40, 9) == (long long)(lane ^ 9) << 40);
  CHECK(__shfl_xor_sync(everyone, lane, 8, 8) == (lane & ~8));
  float sum = lane;
  for (int by = warpSize / 2; by > 0; by /= 2) sum += __shfl_xor_sync(everyone, sum, by);
  CHECK(sum == 496);
}

TEST(votes) {
  const int lane = lane_in_warp();
  CHECK(__ballot_sync(everyone, lane % 4 == 1) == 0x22222222);
  CHECK(__any_sync(everyone, lane == 31) && !__any_sync(everyone, lane > 31));
  CHECK(__all_sync(everyone, lane < 32) && !__all_sync(everyone, lane != 9));
  CHECK(__uni_sync(everyone, 0) && !__uni_sync(everyone, lane));
  const unsigned low = __ballot_sync(everyone, lane < 12);
  if (lane < 12) CHECK(__ballot_sync(low, lane % 2) == 0xaaa && (__activemask() >> lane & 1) == 1);
  int rounds = 0;
  for (int left = lane; __any_sync(everyone, left > 0); left -= 10) ++rounds;
  CHECK(rounds == 4);
  if (lane >= 20) return;
  CHECK(__ballot_sync(everyone, 1) == 0xfffff);
}

TEST(matches_and_reduces) {
  const int lane = lane_in_warp();
  CHECK(__match_any_sync(everyone, lane % 4) == 0x11111111u << lane % 4);
  int same = 0;
  CHECK(__match_all_sync(everyone, 2.5, &same) == everyone && same);
  CHECK(__match_all_sync(everyone, lane, &same) == 0 && !same);
  CHECK(__reduce_add_sync(everyone, lane) == 496 && __reduce_min_sync(everyone, lane - 5) == -5);
  CHECK(__reduce_max_sync(lane < 16 ? 0xffff : 0xffff0000, lane) == (lane | 15));
  CHECK(__reduce_or_sync(everyone, 1u << lane / 2) == 0xffff && __reduce_xor_sync(everyone, 1u << lane / 2) == 0);
}

TEST(exchanges_across_syncwarp) {
  __shared__ int values[block_threads];
  const int id = thread_in_block();
  int sum = id % 32;
  for (int by = 1; by < 32; by *= 2) {
    values[id] = sum;
    __syncwarp();
    if (id % 32 >= by) sum += values[id - by];
    __syncwarp();
  }
  CHECK(sum == id % 32 * (id % 32 + 1) / 2);
}

__device__ void reduce_tail(volatile int* values, int id) {
  values[id] += values[id + 32];
  values[id] += values[id + 16];
  values[id] += values[id + 8];
  values[id] += values[id + 4];
  values[id] += values[id + 2];
  values[id] += values[id + 1];
}

TEST(runs_volatile_code_in_lockstep) {
  __shared__ int values[block_threads];
  const int id = thread_in_block();
  values[id] = id * id;
  __syncthreads();
  if (id < 32) reduce_tail(values, id);
  __syncthreads();
  CHECK(values[0] == 85344);
}
