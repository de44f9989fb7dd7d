// Threads that wait in a loop for others of their block, which a GPU runs at the same time.
#include <cuda/atomic>

#include "check.cuh"

TEST(waits_for_a_later_warp) {
  volatile __shared__ int flag, message;
  const int id = thread_in_block();
  if (id == 0) flag = 0;
  __syncthreads();
  if (id == 63) {
    message = 7;
    __threadfence_block();
    flag = 1;
  }
  while (flag == 0) {
  }
  CHECK(message == 7);
}

TEST(holds_a_barrier_back_while_a_warp_waits) {
  __shared__ int answer;
  const int id = thread_in_block();
  int* turn = &report->scratch[block_in_grid()];
  if (id == 0) {
    while (atomicAdd(turn, 0) != 1) {
    }
    answer = 41 + ONE;
  } else if (id == 32) {
    atomicExch(turn, 1);
  }
  __syncthreads();
  CHECK(answer == 42);
}

TEST(passes_items_from_one_warp_to_another) {
  __shared__ int item, full;
  cuda::atomic_ref<int, cuda::thread_scope_block> is_full(full);
  const int id = thread_in_block();
  if (id == 0) full = 0;
  __syncthreads();
  int sum = 0;
  for (int round = 1; round <= 20 * ONE && id == 0; ++round) {
    while (is_full.load(cuda::memory_order_acquire) == 0) {
    }
    sum += item;
    is_full.store(0, cuda::memory_order_release);
  }
  for (int round = 1; round <= 20 * ONE && id == 32; ++round) {
    while (is_full.load(cuda::memory_order_acquire) == 1) {
    }
    item = round;
    is_full.store(1, cuda::memory_order_release);
  }
  CHECK(sum == (id == 0 ? 210 : 0));
}

TEST(waits_in_a_chain_from_the_last_thread_to_the_first) {
  volatile __shared__ int counts[block_threads];
  const int id = thread_in_block();
  counts[id] = 0;
  __syncthreads();
  int after = 0;
  while (id < 63 && (after = counts[id + 1]) == 0) {
  }
  counts[id] = after + 1;
  CHECK(counts[id] == 64 - id);
}

TEST(waits_for_the_other_side_of_a_branch) {
  volatile __shared__ int flags[2];
  const int id = thread_in_block();
  if (id < 2) flags[id] = 0;
  __syncthreads();
  int seen = 0;
  if (id % 32 == 0) {
    while ((seen = flags[id / 32]) == 0) {
    }
  } else if (id % 32 == 1) {
    flags[id / 32] = 5;
  }
  CHECK(seen == (id % 32 == 0 ? 5 : 0));
}

TEST(waits_on_an_atomic_of_its_own) {
  __shared__ int flags[block_threads];
  const int id = thread_in_block();
  flags[id] = 0;
  __syncthreads();
  if (id >= 32) cuda::atomic_ref<int, cuda::thread_scope_block>(flags[id - 32]).store(id);
  int seen = 0;
  while (id < 32 && (seen = cuda::atomic_ref<int, cuda::thread_scope_block>(flags[id]).load()) == 0) {
  }
  CHECK(seen == (id < 32 ? id + 32 : 0));
}
