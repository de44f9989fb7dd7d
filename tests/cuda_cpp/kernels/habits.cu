// What NVIDIA's compilers take and Clang alone would not.
#include <cuda_bf16.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/std/atomic>

#include "check.cuh"

struct Running {
  float largest = -1;
  int count = 0;
};

template <class T>
__device__ T from_opposite_thread(T mine) {
  __shared__ T all[block_threads];
  all[thread_in_block()] = mine;
  __syncthreads();
  return all[63 - thread_in_block()];
}

TEST(shares_objects_that_have_constructors) {
  const int id = thread_in_block();
  CHECK(from_opposite_thread(Running{0.5f, id}).count == 63 - id);
}

__device__ const uint3& own_place() { return threadIdx; }

TEST(takes_its_place_as_a_value) {
  auto place = threadIdx;
  place.x += 4;
  const auto [x, y, z] = from_opposite_thread(threadIdx);
  CHECK(place.x == own_place().x + 4 && x == 15 - threadIdx.x && y == 3 - threadIdx.y && z == 0);
  const dim3& size = x % 2 == 0 ? blockDim : gridDim;
  CHECK(size.x == (x % 2 == 0 ? 16 : 3) && size.y == (x % 2 == 0 ? 4 : 2));
}

namespace fast {
__device__ float expf(float x) { return __expf(x); }
}  // namespace fast

#if __CUDA_ARCH__ < 900
__device__ float2 atomicAdd(float2* sum, float2 a) { return {atomicAdd(&sum->x, a.x), atomicAdd(&sum->y, a.y)}; }
#endif

TEST(has_functions_of_its_own_under_known_names) {
  CHECK(fast::expf(ONE - 1) == 1);
  CHECK(atomicAdd(reinterpret_cast<float2*>(report->scratch + 1), make_float2(1, 0)).x < grid_threads);
}

static_assert(sizeof(cudaPitchedPtr) == 32 && sizeof(cudaExtent) == 24);

TEST(keeps_a_sized_extern_array_apart_from_dynamic_memory) {
  extern __shared__ int sized[block_threads];
  extern __shared__ int dynamic[];
  const int id = thread_in_block();
  sized[id] = id;
  dynamic[id] = -id;
  __syncthreads();
  CHECK(sized[63 - id] == 63 - id && dynamic[63 - id] == id - 63);
}

TEST(jumps_past_initializers) {
  int result = 1;
  if (thread_in_block() > 5) goto done;
  int step = 2 * ONE;
  result += step;
done:
  CHECK(result == (thread_in_block() > 5 ? 1 : 3));
}

TEST(holds_back_the_optimizer_with_empty_assembly) {
  int a = thread_in_block();
  float b = 2;
  asm volatile("" ::: "memory");
  asm volatile("" : "+r"(a), "+f"(b));
  CHECK(a == thread_in_block() && b == 2);
}

TEST(points_to_math_functions) {
  float (*const function)(float) = thread_in_block() % 2 == 0 ? sqrtf : floorf;
  CHECK(function(6.25f * ONE) == (thread_in_block() % 2 == 0 ? 2.5f : 6));
}

TEST(converts_between_narrow_types) { CHECK(float(half(__nv_bfloat16(half(1.5f * ONE)))) == 1.5f); }

TEST(copies_through_a_pipeline) {
  __shared__ int copies[block_threads];
  __pipeline_memcpy_async(&copies[thread_in_block()], &report->one, sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  CHECK(copies[thread_in_block()] == 1);
}

TEST(uses_atomic_references) {
  cuda::atomic_ref<int, cuda::thread_scope_block> sum(report->scratch[block_in_grid()]);
  cuda::atomic_ref<int, cuda::thread_scope_device> largest(report->scratch[8 + block_in_grid()]);
  sum += 2;
  largest.fetch_max(thread_in_block(), cuda::memory_order_relaxed);
  __syncthreads();
  CHECK(sum.load(cuda::memory_order_acquire) == 128 && largest == 63);
  cuda::std::atomic_thread_fence(cuda::std::memory_order_acquire);
  CHECK(cuda::std::atomic_ref<int>(report->scratch[block_in_grid()]).load() == 128);
}
