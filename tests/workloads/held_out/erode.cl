// run: --global 1280,720 --local 16,16 eroded=zeros:921600 image=random:921600 shape=[0,1,1,1,0,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,0,1,1,1,0] width=1280 height=720
// The darkest pixel of a grey image under a 5 by 5 shape, from a tile in local memory. Outside the image is white.
#define TILE 16
#define RADIUS 2
#define SPAN (2 * RADIUS + 1)
#define PADDED (TILE + 2 * RADIUS)

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void erode(__global uchar* eroded,
                                                                         __global const uchar* image,
                                                                         __constant uchar* shape, int width,
                                                                         int height) {
  __local uchar tile[PADDED][PADDED];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int x0 = get_group_id(0) * TILE, y0 = get_group_id(1) * TILE;
  for (int i = ty * TILE + tx; i < PADDED * PADDED; i += TILE * TILE) {
    const int row = i / PADDED, col = i % PADDED;
    const int x = x0 + col - RADIUS, y = y0 + row - RADIUS;
    tile[row][col] = x >= 0 && x < width && y >= 0 && y < height ? image[y * width + x] : 255;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (x0 + tx >= width || y0 + ty >= height) return;
  uchar darkest = 255;
  for (int row = 0; row < SPAN; row++) {
    for (int col = 0; col < SPAN; col++) {
      if (shape[row * SPAN + col]) darkest = min(darkest, tile[ty + row][tx + col]);
    }
  }
  eroded[(y0 + ty) * width + x0 + tx] = darkest;
}
