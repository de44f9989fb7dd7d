// run: --global 64,56,32 --local 16,8,1 out=zeros:100352 in=random:50176 weights=random:4608 bias=random:32 channels=16 height=56 width=56 size=3 pad=1
// A convolution layer over planar channels, with zero padding, a bias and a ReLU.
extern "C" __global__ void conv_layer(float* __restrict__ out, const float* __restrict__ in,
                                      const float* __restrict__ weights, const float* __restrict__ bias, int channels,
                                      int height, int width, int size, int pad) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int filter = blockIdx.z;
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
  out[(filter * height + y) * width + x] = fmaxf(sum, 0.0f);
}
