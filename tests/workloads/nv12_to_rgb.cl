// run: --global 1280,720 --local 32,8 rgb=zeros:11059200 luma=random:3686400 chroma=random:1843200 width=2560 height=1440
// Converts a video frame from NV12 to packed RGB by BT.601, two by two pixels to a work-item.
void put_pixel(__global uchar* pixel, int luma, int u, int v) {
  int c = 298 * (luma - 16) + 128;
  pixel[0] = clamp((c + 409 * v) >> 8, 0, 255);
  pixel[1] = clamp((c - 100 * u - 208 * v) >> 8, 0, 255);
  pixel[2] = clamp((c + 516 * u) >> 8, 0, 255);
}

__kernel void nv12_to_rgb(__global uchar* rgb, __global const uchar* luma, __global const uchar* chroma, int width,
                          int height) {
  int x = get_global_id(0) * 2;
  int y = get_global_id(1) * 2;
  if (x >= width || y >= height) return;
  int u = chroma[(y / 2) * width + x] - 128;
  int v = chroma[(y / 2) * width + x + 1] - 128;
  int at = y * width + x;
  put_pixel(rgb + 3 * at, luma[at], u, v);
  put_pixel(rgb + 3 * (at + 1), luma[at + 1], u, v);
  put_pixel(rgb + 3 * (at + width), luma[at + width], u, v);
  put_pixel(rgb + 3 * (at + width + 1), luma[at + width + 1], u, v);
}
