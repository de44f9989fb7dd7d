// run: --global 320,256 --local 8,8 blocks=zeros:81920 image=random:1310720 width=1280 height=1024
// Compresses each 4 by 4 block of an RGBA image to BC1: two colours that bound it, and two bits for each pixel.
__device__ unsigned to_565(int r, int g, int b) { return (r >> 3) << 11 | (g >> 2) << 5 | b >> 3; }

__device__ int3 from_565(unsigned packed) {
  const int r = packed >> 11, g = (packed >> 5) & 63, b = packed & 31;
  return make_int3(r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2);
}

__device__ int3 third_way(int3 a, int3 b) {
  return make_int3((2 * a.x + b.x) / 3, (2 * a.y + b.y) / 3, (2 * a.z + b.z) / 3);
}

extern "C" __global__ void compress_texture(uint2* __restrict__ blocks, const uchar4* __restrict__ image, int width,
                                            int height) {
  const int bx = blockIdx.x * blockDim.x + threadIdx.x;
  const int by = blockIdx.y * blockDim.y + threadIdx.y;
  if (4 * bx >= width || 4 * by >= height) return;
  int3 pixels[16], low = make_int3(255, 255, 255), high = make_int3(0, 0, 0);
#pragma unroll
  for (int i = 0; i < 16; i++) {
    const uchar4 rgba = image[(4 * by + i / 4) * width + 4 * bx + i % 4];
    const int3 c = make_int3(rgba.x, rgba.y, rgba.z);
    low = make_int3(min(low.x, c.x), min(low.y, c.y), min(low.z, c.z));
    high = make_int3(max(high.x, c.x), max(high.y, c.y), max(high.z, c.z));
    pixels[i] = c;
  }
  const int3 inset = make_int3((high.x - low.x) >> 4, (high.y - low.y) >> 4, (high.z - low.z) >> 4);
  const unsigned bright = to_565(high.x - inset.x, high.y - inset.y, high.z - inset.z);
  const unsigned dark = to_565(low.x + inset.x, low.y + inset.y, low.z + inset.z);

  const int3 a = from_565(bright), b = from_565(dark);
  const int3 palette[4] = {a, b, third_way(a, b), third_way(b, a)};
  unsigned indices = 0;
#pragma unroll
  for (int i = 0; i < 16; i++) {
    int least = 0x7fffffff;
    unsigned best = 0;
    for (unsigned p = 0; p < 4; p++) {
      const int dx = pixels[i].x - palette[p].x, dy = pixels[i].y - palette[p].y, dz = pixels[i].z - palette[p].z;
      const int error = dx * dx + dy * dy + dz * dz;
      if (error < least) {
        least = error;
        best = p;
      }
    }
    indices |= best << (2 * i);
  }
  blocks[by * (width / 4) + bx] = make_uint2(bright | dark << 16, indices);
}
