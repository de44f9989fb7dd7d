// run: --global 1280,720 --local 16,16 eroded=zeros:921600 image=random:921600 shape=[0,1,1,1,0,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,0,1,1,1,0] width=1280 height=720
// The darkest pixel of a grey image under a 5 by 5 shape, from a tile in local memory. Outside the image is white.
constexpr int kTile = 16;
constexpr int kRadius = 2;
constexpr int kSpan = 2 * kRadius + 1;
constexpr int kPadded = kTile + 2 * kRadius;

extern "C" __global__ void __launch_bounds__(256)
    erode(unsigned char* eroded, const unsigned char* image, const unsigned char* shape, int width, int height) {
  __shared__ unsigned char tile[kPadded][kPadded];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x0 = blockIdx.x * kTile, y0 = blockIdx.y * kTile;
  for (int i = ty * kTile + tx; i < kPadded * kPadded; i += kTile * kTile) {
    const int row = i / kPadded, col = i % kPadded;
    const int x = x0 + col - kRadius, y = y0 + row - kRadius;
    tile[row][col] = x >= 0 && x < width && y >= 0 && y < height ? image[y * width + x] : 255;
  }
  __syncthreads();

  if (x0 + tx >= width || y0 + ty >= height) return;
  int darkest = 255;
#pragma unroll
  for (int row = 0; row < kSpan; row++) {
#pragma unroll
    for (int col = 0; col < kSpan; col++) {
      if (shape[row * kSpan + col]) darkest = min(darkest, (int)tile[ty + row][tx + col]);
    }
  }
  eroded[(y0 + ty) * width + x0 + tx] = darkest;
}
