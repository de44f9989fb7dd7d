// run: --global 4194304 --local 256 sums=zeros:8388608 x=random:8388608
// Exclusive prefix sums of each run of 512 values, by warp shuffles.
__device__ unsigned warp_inclusive(unsigned value) {
  for (int offset = 1; offset < 32; offset *= 2) {
    const unsigned below = __shfl_up_sync(0xffffffff, value, offset);
    if (threadIdx.x % 32 >= offset) value += below;
  }
  return value;
}

extern "C" __global__ void scan(unsigned* sums, const unsigned* x) {
  __shared__ unsigned totals[32];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / 32;
  const uint2 pair = reinterpret_cast<const uint2*>(x)[i];
  unsigned end = warp_inclusive(pair.x + pair.y);
  if (threadIdx.x % 32 == 31) totals[warp] = end;
  __syncthreads();
  if (warp == 0) totals[threadIdx.x] = warp_inclusive(threadIdx.x < blockDim.x / 32 ? totals[threadIdx.x] : 0);
  __syncthreads();
  if (warp > 0) end += totals[warp - 1];
  reinterpret_cast<uint2*>(sums)[i] = make_uint2(end - pair.x - pair.y, end - pair.y);
}
