// run: --global 32768 --local 64 out=zeros:8388608 in=random:8388608 gain=random:256 bias=random:256 columns=256
// Normalizes each row. A warp takes its 32 rows one at a time.
__device__ float warp_sum(float value) {
  for (int step = warpSize / 2; step > 0; step >>= 1) value += __shfl_down_sync(0xffffffff, value, step);
  return __shfl_sync(0xffffffff, value, 0);
}

extern "C" __global__ void layer_norm(float* out, const float* in, const float* gain, const float* bias, int columns) {
  const int lane = threadIdx.x % warpSize, first = blockIdx.x * blockDim.x + threadIdx.x - lane;
  for (int row = first; row < first + warpSize; ++row) {
    const float* x = in + row * columns;
    float sum = 0.0f, squares = 0.0f;
    for (int i = lane; i < columns; i += warpSize) sum += x[i];
    const float mean = warp_sum(sum) / columns;
    for (int i = lane; i < columns; i += warpSize) squares += (x[i] - mean) * (x[i] - mean);
    const float scale = rsqrtf(warp_sum(squares) / columns + 1e-5f);
    for (int i = lane; i < columns; i += warpSize) out[row * columns + i] = (x[i] - mean) * scale * gain[i] + bias[i];
  }
}
