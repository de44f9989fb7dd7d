#include "check.cuh"

TEST(knows_its_place) {
  CHECK(blockDim.x == 16 && blockDim.y == 4 && blockDim.z == 1 && gridDim.x == 3 && gridDim.y == 2 && gridDim.z == 1);
  const uint3 thread = threadIdx;
  const dim3 block = blockDim;
  CHECK(thread.x < block.x && thread.y < block.y && thread.z == 0 && blockIdx.x < 3 && warpSize == 32);
  const auto copy = blockIdx;
  CHECK(copy.y == blockIdx.y);
}

TEST(knows_its_place_in_the_whole_grid) {
  const size_t x = threadIdx.x + size_t{blockDim.x} * blockIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  CHECK(x / 16 == blockIdx.x && x % 16 == threadIdx.x && y == 4 * blockIdx.y + threadIdx.y);
  CHECK(gridDim.x * blockDim.x == 48 && blockDim.y * gridDim.y == 8 && gridDim.x * blockDim.y == 12);
  CHECK(blockIdx.x * blockDim.x + threadIdx.y == x - threadIdx.x + y % 4);
}

namespace geometry {
template <class T, int Size>
class Vector {
 public:
  __device__ explicit Vector(T start) {
    for (T& item : items_) item = start++;
  }
  template <class Fold>
  __device__ T fold(Fold with) const {
    T result = items_[0];
    for (int i = 1; i < Size; ++i) result = with(result, items_[i]);
    return result;
  }

 private:
  T items_[Size];
};
}  // namespace geometry

struct Guard {
  int& count;
  __device__ ~Guard() { ++count; }
};

template <class... T>
__host__ __device__ constexpr auto sum_of(T... values) {
  return (values + ...);
}

TEST(has_classes_and_lambdas) {
  const int id = thread_in_grid();
  int calls = 0;
  {
    const Guard guard{calls};
    CHECK(geometry::Vector<int, 4>(id).fold([&](int a, int b) { return ++calls, a + b; }) == 4 * id + 6);
  }
  CHECK(calls == 4);
  const auto [x, y] = make_int2(id, 2);
  CHECK(sum_of(x, y, 0.5) == id + 2.5);
  int total = 0;
  for (const int value : {id, 2, 3}) total += value;
  CHECK(total == id + 5);
}

TEST(lays_out_vectors_as_cuda_does) {
  static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float2) == 8 && alignof(float4) == 16);
  static_assert(sizeof(uchar3) == 3 && alignof(char4) == 4 && alignof(short4) == 8 && alignof(double2) == 16);
  __shared__ __align__(16) float values[4 * block_threads];
  const int id = thread_in_block();
  reinterpret_cast<float4*>(values)[id] = make_float4(id, 1, 2, 3);
  __syncthreads();
  const float3 triple = reinterpret_cast<float3*>(values)[4];
  CHECK(triple.x == 3 && triple.y == 1 && triple.z == 2 && values[4 * (63 - id)] == 63 - id);
}

template <class T>
__device__ T* dynamic_memory() {
  extern __shared__ __align__(8) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
}

TEST(shares_static_and_dynamic_memory) {
  extern __shared__ int words[];
  __shared__ int fixed[block_threads];
  const int id = thread_in_block();
  words[id] = id;
  fixed[id] = -id;
  dynamic_memory<double>()[block_threads + id] = block_in_grid();
  __syncthreads();
  CHECK(dynamic_memory<int>()[63 - id] == 63 - id && fixed[63 - id] == id - 63);
  CHECK(dynamic_memory<double>()[127 - id] == block_in_grid());
  const int* either = id % 2 == 0 ? words : id % 3 == 0 ? fixed : &report->one - 5;
  CHECK(either[5] == (id % 2 == 0 ? 5 : id % 3 == 0 ? -5 : 1));
}

TEST(counts_at_barriers) {
  const int id = thread_in_block();
  for (int step = 1; step < 4; ++step) CHECK(__syncthreads_count(id % (step * ONE) == 0) == (63 + step) / step);
  CHECK(__syncthreads_and(id < 64) && !__syncthreads_and(id != 40));
  CHECK(__syncthreads_or(id == 63) && !__syncthreads_or(id > 63));
  if (id >= 40) return;
  CHECK(__syncthreads_count(1) == 40);
}

TEST(shifts_and_converts_as_a_gpu_does) {
  const int lane = lane_in_warp();
  CHECK(__popc(0xffffffffu >> (32 - lane)) == lane && ((2u + ONE) << (lane + 32 * ONE)) - 1 == ~0u);
  CHECK((-8 >> (lane + 32 * ONE)) == -1 && ((2ull + ONE) << (lane + 64 * ONE)) == 0);
  const float large = 1e20f * ONE;
  const float nan = large * large * (ONE - 1);
  CHECK((int)large == 0x7fffffff && (int)-large == -0x7fffffff - 1 && (unsigned)-large == 0 && (unsigned)large == ~0u);
  CHECK((int)nan == 0 && (unsigned)nan == 0);
  CHECK((unsigned char)(300.0f * ONE) == 44 && (unsigned char)(-3.0f * ONE) == 0);
}

TEST(allocates) {
  const int id = thread_in_grid();
  const int count = 1 + id % 5;
  int* values = new int[count];
  auto* copy = static_cast<int*>(malloc(count * sizeof(int)));
  for (int i = 0; i < count; ++i) values[i] = id + i;
  memcpy(copy, values, count * sizeof(int));
  memset(values, 0xff, count * sizeof(int));
  CHECK(copy[count - 1] == id + count - 1 && values[count - 1] == -1);
  delete[] values;
  free(copy);
}

__constant__ int primes[] = {2, 3, 5, 7};
__device__ const float halves[] = {0.5f, 1.5f};
__device__ const int* third_prime = &primes[2];

TEST(reads_tables_with_cache_hints) {
  const int id = thread_in_grid();
  CHECK(primes[id % 4] == (id % 4 == 0 ? 2 : 2 * (id % 4) + 1) && halves[id % 2] == id % 2 + 0.5f && *third_prime == 5);
  CHECK(__ldg(&report->one) + __ldca(&report->one) + __ldcg(&report->one) + __ldcs(&report->one) == 4);
  if (id >= 32) return;
  __stcs(&report->scratch[id], id + 1);
  CHECK(__ldcv(&report->scratch[id]) == id + 1);
}
