// run: --global 768,432 --local 16,16 best=zeros:1296 frame=random:331776 previous=random:331776 width=768 height=432
// For each 16 by 16 block of a grey frame, the shift of -8 to 7 pixels with the least sum of absolute differences from
// the previous frame. The result holds the sum above the 8 bits of the shift.
#define SIDE 16
__kernel void motion_search(__global uint* best, __global const uchar* frame, __global const uchar* previous, int width,
                            int height) {
  __local uchar block[SIDE][SIDE], window[2 * SIDE][2 * SIDE];
  __local uint least;
  int tx = get_local_id(0), ty = get_local_id(1), left = get_group_id(0) * SIDE, top = get_group_id(1) * SIDE;
  if (tx == 0 && ty == 0) least = UINT_MAX;
  block[ty][tx] = frame[(top + ty) * width + left + tx];
  for (int y = ty; y < 2 * SIDE; y += SIDE)
    for (int x = tx; x < 2 * SIDE; x += SIDE)
      window[y][x] = previous[clamp(top + y - SIDE / 2, 0, height - 1) * width + clamp(left + x - SIDE / 2, 0, width - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = 0;
  for (int y = 0; y < SIDE; ++y)
    for (int x = 0; x < SIDE; ++x) sum += abs_diff(block[y][x], window[ty + y][tx + x]);
  atomic_min(&least, sum << 8 | (ty * SIDE + tx));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (tx == 0 && ty == 0) best[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = least;
}
