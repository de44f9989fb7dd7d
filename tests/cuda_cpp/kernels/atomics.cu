#include "check.cuh"

template <class T>
__device__ void check_integer_atomics(Report* report) {
  __shared__ T sum, least, most, all, any, odd, last;
  const T id = thread_in_block();
  if (id == 0) sum = most = any = odd = last = 0, least = all = 1023;
  __syncthreads();
  atomicAdd(&sum, id);
  atomicMin(&least, id + 3);
  atomicMax(&most, id);
  atomicAnd(&all, id | 256);
  atomicOr(&any, id);
  atomicXor(&odd, id + 1);
  const int firsts = __syncthreads_count(atomicExch(&last, id + 1) == 0);
  CHECK(sum == 2016 && least == 3 && most == 63 && all == 256 && any == 63 && odd == 64 && firsts == 1);
}

TEST(updates_shared_memory) {
  check_integer_atomics<int>(report);
  check_integer_atomics<unsigned>(report);
  check_integer_atomics<unsigned long long>(report);
}

struct Totals {
  double wide;
  float narrow, largest;
  unsigned up, down, finished;
  int debt;
};
__device__ Totals totals;

__device__ void atomic_max(float* address, float value) {
  auto* bits = reinterpret_cast<int*>(address);
  for (int seen = *bits, assumed = ~seen; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  }
}

TEST(lets_the_last_block_see_all_updates) {
  const int id = thread_in_grid();
  atomicAdd(&totals.wide, 0.25);
  atomicAdd_system(&totals.narrow, 0.5f);
  atomic_max(&totals.largest, id);
  atomicInc(&totals.up, 99);
  atomicDec(&totals.down, 99);
  atomicSub(&totals.debt, 2);
  __threadfence();
  __syncthreads();
  const bool is_last = thread_in_block() == 0 && atomicInc(&totals.finished, 5) == 5;
  __threadfence();
  const volatile Totals& seen = totals;
  CHECK(!is_last || (seen.wide == 96 && seen.narrow == 192 && seen.largest == 383));
  CHECK(!is_last || (seen.up == 84 && seen.down == 16 && seen.debt == -768 && seen.finished == 0));
}
