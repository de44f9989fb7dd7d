// run: --global 524288 --local 256 order=zeros:524288 keys=random:524288
// The order that sorts each run of 256 keys. In each merge, a key finds its place by its rank in the other half.
#define RUN 256
uint rank_in(__local const float* sorted, uint count, float key, bool after_equals) {
  uint low = 0, high = count;
  while (low < high) {
    uint middle = (low + high) / 2;
    if (sorted[middle] < key || (after_equals && sorted[middle] == key)) low = middle + 1;
    else high = middle;
  }
  return low;
}

__kernel void merge_sort(__global uint* order, __global const float* keys) {
  __local float run_keys[RUN];
  __local uint run_ids[RUN];
  uint me = get_local_id(0);
  run_keys[me] = keys[get_global_id(0)];
  run_ids[me] = get_global_id(0);
  for (uint width = 1; width < RUN; width <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    float key = run_keys[me];
    uint id = run_ids[me], start = me & ~(2 * width - 1);
    bool right = me & width;
    uint place = start + (me & (width - 1)) + rank_in(run_keys + start + (right ? 0 : width), width, key, right);
    barrier(CLK_LOCAL_MEM_FENCE);
    run_keys[place] = key;
    run_ids[place] = id;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  order[get_global_id(0)] = run_ids[me];
}
