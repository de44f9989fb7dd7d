// run: --global 768,432 --local 16,16 best=zeros:1296 frame=random:331776 previous=random:331776 width=768 height=432
// For each 16 by 16 block of a grey frame, the shift of -8 to 7 pixels with the least sum of absolute differences from
// the previous frame. The result holds the sum above the 8 bits of the shift.
constexpr int SIDE = 16;

extern "C" __global__ void motion_search(unsigned* best, const unsigned char* frame, const unsigned char* previous,
                                         int width, int height) {
  __shared__ unsigned char block[SIDE][SIDE], window[2 * SIDE][2 * SIDE];
  __shared__ unsigned least;
  const int tx = threadIdx.x, ty = threadIdx.y, me = ty * SIDE + tx, left = blockIdx.x * SIDE, top = blockIdx.y * SIDE;
  if (me == 0) least = ~0u;
  block[ty][tx] = frame[(top + ty) * width + left + tx];
  for (int i = me; i < 4 * SIDE * SIDE; i += SIDE * SIDE) {
    const int y = i / (2 * SIDE), x = i % (2 * SIDE);
    const int row = min(max(top + y - SIDE / 2, 0), height - 1), column = min(max(left + x - SIDE / 2, 0), width - 1);
    window[y][x] = previous[row * width + column];
  }
  __syncthreads();
  unsigned sum = 0;
  for (int y = 0; y < SIDE; ++y) {
#pragma unroll
    for (int x = 0; x < SIDE; ++x) sum = __usad(block[y][x], window[ty + y][tx + x], sum);
  }
  unsigned score = sum << 8 | me;
  for (int step = 16; step > 0; step >>= 1) score = min(score, __shfl_xor_sync(0xffffffff, score, step));
  if (me % 32 == 0) atomicMin(&least, score);
  __syncthreads();
  if (me == 0) best[blockIdx.y * gridDim.x + blockIdx.x] = least;
}
