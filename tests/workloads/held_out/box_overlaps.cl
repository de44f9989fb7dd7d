// run: --global 4000,125 --local 32,1 masks=zeros:498750 boxes=random:3990 n=3990 limit=0.45
// The masks of non-maximum suppression: a bit for each later box (x, y, width, height) that overlaps a box too much.
#define BITS 32

float iou(float4 a, float4 b) {
  const float2 sides = fmax(fmin(a.xy + a.zw, b.xy + b.zw) - fmax(a.xy, b.xy), 0.0f);
  const float both = sides.x * sides.y;
  return both / (a.z * a.w + b.z * b.w - both);
}

__kernel void box_overlaps(__global uint* masks, __global const float4* boxes, int n, float limit) {
  __local float4 others[BITS];
  const int lid = get_local_id(0), row_block = get_group_id(0), col_block = get_group_id(1);
  if (col_block < row_block) return;
  const int cols = min(n - col_block * BITS, BITS);
  if (lid < cols) others[lid] = boxes[col_block * BITS + lid];
  barrier(CLK_LOCAL_MEM_FENCE);

  const int row = get_global_id(0);
  if (row < n) {
    const float4 box = boxes[row];
    uint mask = 0;
    for (int i = row_block == col_block ? lid + 1 : 0; i < cols; i++) {
      if (iou(box, others[i]) > limit) mask |= 1u << i;
    }
    masks[row * get_num_groups(1) + col_block] = mask;
  }
}
