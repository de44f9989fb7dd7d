// run: --global 65536 --local 256 totals=zeros:6144 dates=random:2000000 flags=random:2000000 quantities=random:2000000 prices=random:2000000 discounts=random:2000000 rows=2000000 first_date=8000 last_date=48000
// Filters a table by date, and gives each work-group's count, quantity and revenue for each of eight flags.
#include <cstdint>

constexpr int kGroups = 8;
constexpr int kSums = 3;

extern "C" __global__ void group_by(uint32_t* totals, const uint16_t* dates, const uint8_t* flags,
                                    const uint8_t* quantities, const uint16_t* prices, const uint8_t* discounts,
                                    uint32_t rows, uint32_t first_date, uint32_t last_date) {
  __shared__ uint32_t shared_sums[kGroups * kSums];
  if (threadIdx.x < kGroups * kSums) shared_sums[threadIdx.x] = 0;
  __syncthreads();

  uint32_t sums[kGroups][kSums] = {};
  for (size_t row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    if (dates[row] >= first_date && dates[row] <= last_date) {
      const uint32_t group = flags[row] % kGroups;
      sums[group][0] += 1;
      sums[group][1] += quantities[row];
      sums[group][2] += prices[row] * (1000u - discounts[row]) / 1000u;
    }
  }
  for (int group = 0; group < kGroups; ++group) {
    for (int k = 0; k < kSums; ++k) {
      uint32_t sum = sums[group][k];
      for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
      if (threadIdx.x % 32 == 0) atomicAdd(&shared_sums[group * kSums + k], sum);
    }
  }
  __syncthreads();
  if (threadIdx.x < kGroups * kSums) totals[blockIdx.x * kGroups * kSums + threadIdx.x] = shared_sums[threadIdx.x];
}
