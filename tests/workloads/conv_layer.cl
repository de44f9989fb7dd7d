// run: --global 64,56,32 --local 16,8,1 out=zeros:100352 in=random:50176 weights=random:4608 bias=random:32 channels=16 height=56 width=56 size=3 pad=1
// A convolution layer over planar channels, with zero padding, a bias and a ReLU.
__kernel void conv_layer(__global float* restrict out, __global const float* restrict in,
                         __global const float* restrict weights, __global const float* restrict bias, const int channels,
                         const int height, const int width, const int size, const int pad) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int filter = get_global_id(2);
  if (x >= width || y >= height) return;

  float sum = bias[filter];
  for (int c = 0; c < channels; c++) {
    for (int ky = 0; ky < size; ky++) {
      for (int kx = 0; kx < size; kx++) {
        const int iy = y + ky - pad;
        const int ix = x + kx - pad;
        if (iy >= 0 && iy < height && ix >= 0 && ix < width)
          sum += in[(c * height + iy) * width + ix] * weights[((filter * channels + c) * size + ky) * size + kx];
      }
    }
  }
  out[(filter * height + y) * width + x] = fmax(sum, 0.0f);
}
