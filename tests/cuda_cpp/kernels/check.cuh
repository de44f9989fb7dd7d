// Kernels that judge themselves. Each runs as 3 x 2 blocks of 16 x 4 threads, with 1024 bytes of dynamic shared memory.
#pragma once

constexpr int block_threads = 64;
constexpr int grid_threads = 6 * block_threads;

struct Report {
  int checks;       ///< Those that the first thread made.
  int failed_line;  ///< Of a check that failed in any thread.
  int one;          ///< 1, which the compiler cannot know.
  int scratch[61];  ///< Zeros at first.
};

__device__ inline int thread_in_block() { return threadIdx.y * blockDim.x + threadIdx.x; }
__device__ inline int block_in_grid() { return blockIdx.y * gridDim.x + blockIdx.x; }
__device__ inline int thread_in_grid() { return block_in_grid() * block_threads + thread_in_block(); }
__device__ inline int lane_in_warp() { return thread_in_block() % 32; }

__device__ inline void note(Report* report, int line, bool holds) {
  if (thread_in_grid() == 0) ++report->checks;
  if (!holds) report->failed_line = line;
}

#define TEST(name) extern "C" __global__ void name(Report* report)
#define CHECK(...) note(report, __LINE__, (__VA_ARGS__))
#define ONE (report->one)
