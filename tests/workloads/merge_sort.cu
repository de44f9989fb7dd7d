// run: --global 524288 --local 256 order=zeros:524288 keys=random:524288
// The order that sorts each run of 256 keys. In each merge, a key finds its place by its rank in the other half.
constexpr unsigned RUN = 256;

template <bool AfterEquals>
__device__ unsigned rank_in(const float* sorted, unsigned count, float key) {
  unsigned rank = 0;
  for (unsigned step = count; step > 0; step >>= 1) {
    const unsigned next = min(rank + step, count);
    if (AfterEquals ? sorted[next - 1] <= key : sorted[next - 1] < key) rank = next;
  }
  return rank;
}

extern "C" __global__ void merge_sort(unsigned* order, const float* keys) {
  __shared__ float run_keys[RUN];
  __shared__ unsigned run_ids[RUN];
  const unsigned me = threadIdx.x, i = blockIdx.x * RUN + me;
  run_keys[me] = keys[i];
  run_ids[me] = i;
  for (unsigned width = 1; width < RUN; width <<= 1) {
    __syncthreads();
    const float key = run_keys[me];
    const unsigned id = run_ids[me], start = me & ~(2 * width - 1);
    const unsigned rank = me & width ? rank_in<true>(run_keys + start, width, key)
                                     : rank_in<false>(run_keys + start + width, width, key);
    const unsigned place = start + (me & (width - 1)) + rank;
    __syncthreads();
    run_keys[place] = key;
    run_ids[place] = id;
  }
  __syncthreads();
  order[i] = run_ids[me];
}
