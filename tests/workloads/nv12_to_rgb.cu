// run: --global 1280,720 --local 32,8 rgb=zeros:11059200 luma=random:3686400 chroma=random:1843200 width=2560 height=1440
// Converts a video frame from NV12 to packed RGB by BT.601, two by two pixels to a work-item.
#include <stdint.h>

static __device__ inline uint8_t clip(int value) { return value < 0 ? 0 : value > 255 ? 255 : value; }

static __device__ inline void put_pixel(uint8_t* pixel, int luma, int u, int v) {
  int c = 298 * (luma - 16) + 128;
  pixel[0] = clip((c + 409 * v) >> 8);
  pixel[1] = clip((c - 100 * u - 208 * v) >> 8);
  pixel[2] = clip((c + 516 * u) >> 8);
}

extern "C" __global__ void nv12_to_rgb(uint8_t* rgb, const uint8_t* luma, const uint8_t* chroma, int width, int height) {
  int x = (blockIdx.x * blockDim.x + threadIdx.x) * 2;
  int y = (blockIdx.y * blockDim.y + threadIdx.y) * 2;
  if (x >= width || y >= height) return;
  int u = chroma[(y / 2) * width + x] - 128;
  int v = chroma[(y / 2) * width + x + 1] - 128;
  int at = y * width + x;
  put_pixel(rgb + 3 * at, luma[at], u, v);
  put_pixel(rgb + 3 * (at + 1), luma[at + 1], u, v);
  put_pixel(rgb + 3 * (at + width), luma[at + width], u, v);
  put_pixel(rgb + 3 * (at + width + 1), luma[at + width + 1], u, v);
}
