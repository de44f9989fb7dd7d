// run: --global 2560,1440 --local 32,8 out=zeros:3686400 in=random:3686400 width=2560 height=1440
// The median of each 3 by 3 window of a grey image.
extern "C" __global__ void median(unsigned char* out, const unsigned char* in, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  unsigned char window[9];
  for (int k = 0; k < 9; ++k) {
    const int row = min(max(y + k / 3 - 1, 0), height - 1), column = min(max(x + k % 3 - 1, 0), width - 1);
    const unsigned char pixel = in[row * width + column];
    int at = k;
    for (; at > 0 && window[at - 1] > pixel; --at) window[at] = window[at - 1];
    window[at] = pixel;
  }
  out[y * width + x] = window[4];
}
