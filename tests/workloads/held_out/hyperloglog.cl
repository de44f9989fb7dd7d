// run: --global 16384 --local 256 sketch=zeros:4096 keys=random:4000000 n=4000000
// A HyperLogLog sketch for counting distinct 64-bit keys. Each work-group fills its own and merges it in.
#define PRECISION 12
#define REGISTERS (1 << PRECISION)

ulong hash_key(ulong x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
  return x ^ (x >> 31);
}

__kernel void hyperloglog(__global int* sketch, __global const ulong* keys, int n) {
  __local int ranks[REGISTERS];
  for (int i = get_local_id(0); i < REGISTERS; i += get_local_size(0)) ranks[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    const ulong hash = hash_key(keys[i]);
    const int rank = clz((hash << PRECISION) | (1UL << (PRECISION - 1))) + 1;
    atomic_max(&ranks[hash >> (64 - PRECISION)], rank);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = get_local_id(0); i < REGISTERS; i += get_local_size(0)) atomic_max(&sketch[i], ranks[i]);
}
