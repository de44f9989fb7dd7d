// run: --global 1048576 --local 256 sorted=zeros:1048576 keys=random:1048576 bits=8
// Sorts each run of 256 keys by their low bits, one stable split for each bit.
#define RUN 256
__kernel void radix_sort(__global uint* sorted, __global const uint* keys, int bits) {
  __local uint ones[RUN], moved[RUN];
  uint me = get_local_id(0), key = keys[get_global_id(0)];
  for (int bit = 0; bit < bits; ++bit) {
    uint set = (key >> bit) & 1;
    ones[me] = set;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint offset = 1; offset < get_local_size(0); offset *= 2) {
      uint below = me >= offset ? ones[me - offset] : 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      ones[me] += below;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    moved[set ? RUN - ones[RUN - 1] + ones[me] - 1 : me - ones[me]] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    key = moved[me];
  }
  sorted[get_global_id(0)] = key;
}
