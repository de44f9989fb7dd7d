// run: --global 16384 --local 256 sketch=zeros:4096 keys=random:4000000 n=4000000
// A HyperLogLog sketch for counting distinct 64-bit keys. Each work-group fills its own and merges it in.
constexpr int kPrecision = 12;
constexpr int kRegisters = 1 << kPrecision;

__device__ unsigned long long hash_key(unsigned long long x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

extern "C" __global__ void hyperloglog(int* sketch, const unsigned long long* keys, int n) {
  __shared__ int ranks[kRegisters];
  for (int i = threadIdx.x; i < kRegisters; i += blockDim.x) ranks[i] = 0;
  __syncthreads();

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const unsigned long long hash = hash_key(keys[i]);
    const int rank = __clzll((hash << kPrecision) | (1ULL << (kPrecision - 1))) + 1;
    atomicMax(&ranks[hash >> (64 - kPrecision)], rank);
  }
  __syncthreads();

  for (int i = threadIdx.x; i < kRegisters; i += blockDim.x) atomicMax(&sketch[i], ranks[i]);
}
