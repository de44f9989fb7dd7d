// run: --global 1000192 --local 256 filter=zeros:524288 keys=random:1000000 n=1000000 bits=16777216 hashes=4
// Adds 64-bit keys to a Bloom filter, by double hashing with the finalizer of MurmurHash3. `bits` is a power of two.
__device__ __forceinline__ unsigned long long scramble(unsigned long long key) {
  key = (key ^ (key >> 33)) * 0xff51afd7ed558ccdULL;
  key = (key ^ (key >> 33)) * 0xc4ceb9fe1a85ec53ULL;
  return key ^ (key >> 33);
}

extern "C" __global__ void bloom_filter(unsigned* filter, const unsigned long long* keys, unsigned n, unsigned bits,
                                        int hashes) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned long long hash = scramble(keys[i]);
  const unsigned stride = static_cast<unsigned>(hash >> 32) | 1;
  unsigned probe = static_cast<unsigned>(hash);
  for (int k = 0; k < hashes; ++k, probe += stride) atomicOr(filter + ((probe & (bits - 1)) >> 5), 1u << (probe & 31));
}
