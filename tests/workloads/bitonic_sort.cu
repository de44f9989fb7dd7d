// run: --global 1048576 --local 256 sorted=zeros:2097152 keys=random:2097152
// Sorts each run of 512 keys.
constexpr unsigned RUN = 512;

__device__ inline void order(unsigned& a, unsigned& b, bool ascending) {
  if ((a > b) == ascending) {
    unsigned kept = a;
    a = b;
    b = kept;
  }
}

extern "C" __global__ void bitonic_sort(unsigned* sorted, const unsigned* keys) {
  __shared__ unsigned run[RUN];
  unsigned base = blockIdx.x * RUN;
  for (unsigned i = threadIdx.x; i < RUN; i += blockDim.x) run[i] = keys[base + i];
  for (unsigned size = 2; size <= RUN; size <<= 1) {
    for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
      __syncthreads();
      unsigned at = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
      order(run[at], run[at + stride], (threadIdx.x & (size / 2)) == 0);
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < RUN; i += blockDim.x) sorted[base + i] = run[i];
}
