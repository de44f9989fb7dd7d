// run: --global 4194304 --local 256 sums=zeros:8388608 x=random:8388608 tree=local:512
// Exclusive prefix sums of each run of 512 values, by sweeping up and down a tree.
__kernel void scan(__global uint* sums, __global const uint* x, __local uint* tree) {
  int me = get_local_id(0), n = 2 * get_local_size(0), offset = 1;
  size_t pair = 2 * get_global_id(0);
  tree[2 * me] = x[pair];
  tree[2 * me + 1] = x[pair + 1];
  for (int active = n >> 1; active > 0; active >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < active) tree[offset * (2 * me + 2) - 1] += tree[offset * (2 * me + 1) - 1];
    offset <<= 1;
  }
  if (me == 0) tree[n - 1] = 0;
  for (int active = 1; active < n; active <<= 1) {
    offset >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < active) {
      int left = offset * (2 * me + 1) - 1, right = offset * (2 * me + 2) - 1;
      uint kept = tree[left];
      tree[left] = tree[right];
      tree[right] += kept;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sums[pair] = tree[2 * me];
  sums[pair + 1] = tree[2 * me + 1];
}
