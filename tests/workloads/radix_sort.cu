// run: --global 1048576 --local 256 sorted=zeros:1048576 keys=random:1048576 bits=8
// Sorts each run of 256 keys by their low bits, one stable split for each bit.
constexpr int RUN = 256;

extern "C" __global__ void radix_sort(unsigned* sorted, const unsigned* keys, int bits) {
  __shared__ unsigned ones_of_warp[RUN / 32], moved[RUN];
  const unsigned lane = threadIdx.x & 31, warp = threadIdx.x >> 5, i = blockIdx.x * RUN + threadIdx.x;
  unsigned key = keys[i];
  for (int bit = 0; bit < bits; ++bit) {
    const bool set = (key >> bit) & 1;
    const unsigned votes = __ballot_sync(0xffffffff, set);
    if (lane == 0) ones_of_warp[warp] = __popc(votes);
    __syncthreads();
    unsigned before = __popc(votes & ((1u << lane) - 1)), total = 0;
    for (unsigned other = 0; other < RUN / 32; ++other) {
      if (other < warp) before += ones_of_warp[other];
      total += ones_of_warp[other];
    }
    moved[set ? RUN - total + before : threadIdx.x - before] = key;
    __syncthreads();
    key = moved[threadIdx.x];
  }
  sorted[i] = key;
}
