// run: --global 1000192 --local 256 filter=zeros:524288 keys=random:1000000 n=1000000 bits=16777216 hashes=4
// Adds 64-bit keys to a Bloom filter, by double hashing with the finalizer of MurmurHash3. `bits` is a power of two.
ulong scramble(ulong key) {
  key = (key ^ (key >> 33)) * 0xff51afd7ed558ccdUL;
  key = (key ^ (key >> 33)) * 0xc4ceb9fe1a85ec53UL;
  return key ^ (key >> 33);
}

__kernel void bloom_filter(__global uint* filter, __global const ulong* keys, uint n, uint bits, int hashes) {
  uint i = get_global_id(0);
  if (i >= n) return;
  ulong hash = scramble(keys[i]);
  uint first = (uint)hash, stride = (uint)(hash >> 32) | 1;
  for (int k = 0; k < hashes; ++k) {
    uint bit = (first + k * stride) & (bits - 1);
    atomic_or(&filter[bit / 32], 1u << (bit % 32));
  }
}
