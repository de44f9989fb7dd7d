// run: --global 3840,2160 --local 16,8 edges=zeros:8294400 image=random:8294400 width=3840 height=2160
// The edges of an RGBA image, as bytes.
int brightness(uchar4 pixel) { return (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8; }

__kernel void sobel(__global uchar* edges, __global const uchar4* image, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1), p[3][3];
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  for (int row = 0; row < 3; ++row)
    for (int col = 0; col < 3; ++col) p[row][col] = brightness(image[(y + row - 1) * width + x + col - 1]);
  int gx = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
  int gy = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
  edges[y * width + x] = convert_uchar_sat((abs(gx) + abs(gy)) / 2);
}
