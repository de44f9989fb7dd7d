// run: --global 65536 --local 256 matches=zeros:1048576 build_keys=random:262144 probe_keys=random:1048576 build_rows=1024 probe_rows=4096 key_mask=4095
// Joins one partition of two tables in each work-group, through a hash table in local memory with linear probing.
// Gives the number of partners of each probing row.
constexpr int kTableBits = 11;
constexpr int kTableSize = 1 << kTableBits;
constexpr unsigned kEmpty = 0xffffffffu;

__device__ __forceinline__ unsigned slot_of(unsigned key) {
  key ^= key >> 16;
  key *= 0x85ebca6bu;
  key ^= key >> 13;
  return (key * 0xc2b2ae35u) >> (32 - kTableBits);
}

extern "C" __global__ void hash_join(unsigned* matches, const unsigned* build_keys, const unsigned* probe_keys,
                                     int build_rows, int probe_rows, unsigned key_mask) {
  __shared__ unsigned table[kTableSize];
  for (int i = threadIdx.x; i < kTableSize; i += blockDim.x) table[i] = kEmpty;
  __syncthreads();

  for (int i = threadIdx.x; i < build_rows; i += blockDim.x) {
    const unsigned key = build_keys[blockIdx.x * build_rows + i] & key_mask;
    unsigned slot = slot_of(key);
    while (atomicCAS(&table[slot], kEmpty, key) != kEmpty) slot = (slot + 1) & (kTableSize - 1);
  }
  __syncthreads();

  for (int i = threadIdx.x; i < probe_rows; i += blockDim.x) {
    const unsigned key = probe_keys[blockIdx.x * probe_rows + i] & key_mask;
    unsigned found = 0;
    for (unsigned slot = slot_of(key); table[slot] != kEmpty; slot = (slot + 1) & (kTableSize - 1)) {
      if (table[slot] == key) found++;
    }
    matches[blockIdx.x * probe_rows + i] = found;
  }
}
