// run: --global 320,256 --local 8,8 blocks=zeros:81920 image=random:1310720 width=1280 height=1024
// Compresses each 4 by 4 block of an RGBA image to BC1: two colours that bound it, and two bits for each pixel.
uint to_565(int3 c) { return (c.x >> 3) << 11 | (c.y >> 2) << 5 | c.z >> 3; }

int3 from_565(uint packed) {
  const int r = packed >> 11, g = (packed >> 5) & 63, b = packed & 31;
  return (int3)(r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2);
}

__kernel void compress_texture(__global uint2* blocks, __global const uchar4* image, int width, int height) {
  const int bx = get_global_id(0), by = get_global_id(1);
  if (4 * bx >= width || 4 * by >= height) return;
  int3 pixels[16], low = 255, high = 0;
  for (int i = 0; i < 16; i++) {
    pixels[i] = convert_int3(image[(4 * by + i / 4) * width + 4 * bx + i % 4].xyz);
    low = min(low, pixels[i]);
    high = max(high, pixels[i]);
  }
  const int3 inset = (high - low) >> 4;
  const uint bright = to_565(high - inset), dark = to_565(low + inset);

  int3 palette[4];
  palette[0] = from_565(bright);
  palette[1] = from_565(dark);
  palette[2] = (2 * palette[0] + palette[1]) / 3;
  palette[3] = (palette[0] + 2 * palette[1]) / 3;
  uint indices = 0;
  for (int i = 0; i < 16; i++) {
    int least = INT_MAX;
    uint best = 0;
    for (uint p = 0; p < 4; p++) {
      const int3 d = pixels[i] - palette[p];
      const int error = d.x * d.x + d.y * d.y + d.z * d.z;
      if (error < least) {
        least = error;
        best = p;
      }
    }
    indices |= best << (2 * i);
  }
  blocks[by * (width / 4) + bx] = (uint2)(bright | dark << 16, indices);
}
