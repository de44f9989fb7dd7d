// run: --global 1048576 --local 256 sorted=zeros:2097152 keys=random:2097152
// Sorts each run of 512 keys.
#define RUN 512
__kernel void bitonic_sort(__global uint* sorted, __global const uint* keys) {
  __local uint run[RUN];
  uint me = get_local_id(0), base = get_group_id(0) * RUN;
  run[me] = keys[base + me];
  run[me + RUN / 2] = keys[base + me + RUN / 2];
  for (uint size = 2; size <= RUN; size <<= 1) {
    bool ascending = (me & (size / 2)) == 0;
    for (uint stride = size / 2; stride > 0; stride >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint at = 2 * me - (me & (stride - 1));
      uint a = run[at], b = run[at + stride];
      if ((a > b) == ascending) {
        run[at] = b;
        run[at + stride] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sorted[base + me] = run[me];
  sorted[base + me + RUN / 2] = run[me + RUN / 2];
}
