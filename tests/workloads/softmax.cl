// run: --global 1048576 --local 128 out=zeros:8192000 in=random:8192000 columns=1000 scale=8
// The softmax of each row, one row to a work-group.
#define GROUP 128
float combine(__local float* part, float mine, bool largest) {
  int me = get_local_id(0);
  part[me] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step >>= 1) {
    if (me < step) part[me] = largest ? fmax(part[me], part[me + step]) : part[me] + part[me + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float all = part[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return all;
}

__kernel void softmax(__global float* out, __global const float* in, int columns, float scale) {
  __local float part[GROUP];
  in += get_group_id(0) * columns;
  out += get_group_id(0) * columns;
  float top = -INFINITY, sum = 0.0f;
  for (int i = get_local_id(0); i < columns; i += GROUP) top = fmax(top, scale * in[i]);
  top = combine(part, top, true);
  for (int i = get_local_id(0); i < columns; i += GROUP) sum += exp(scale * in[i] - top);
  sum = combine(part, sum, false);
  for (int i = get_local_id(0); i < columns; i += GROUP) out[i] = exp(scale * in[i] - top) / sum;
}
