// run: --global 3840,2160 --local 16,8 edges=zeros:8294400 image=random:8294400 width=3840 height=2160
// The edges of an RGBA image, as bytes.
extern "C" __global__ void sobel(unsigned char* edges, const uchar4* image, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  auto at = [&](int dx, int dy) {
    const uchar4 pixel = image[(y + dy) * width + x + dx];
    return (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
  };
  const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  edges[y * width + x] = min((abs(gx) + abs(gy)) / 2, 255);
}
