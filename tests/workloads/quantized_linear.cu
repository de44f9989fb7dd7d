// run: --global 32,4096 --local 32,4 y=zeros:4096 packed=random:2097152 scales=random:524288 x=random:4096 columns=4096
// A linear layer with 4-bit weights, eight to a word and 32 to a scale. 32 work-items share a row.
__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
  for (int mask = 16; mask > 0; mask >>= 1) value += __shfl_xor_sync(0xffffffff, value, mask);
  return value;
}

extern "C" __global__ void quantized_linear(float* __restrict__ y, const unsigned* __restrict__ packed,
                                            const float* __restrict__ scales, const float* __restrict__ x, int columns) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int words = columns / 8;
  float sum = 0.0f;
  for (int w = threadIdx.x; w < words; w += warpSize) {
    const unsigned bits = packed[row * words + w];
    float part = 0.0f;
#pragma unroll
    for (int k = 0; k < 8; ++k) part += (static_cast<int>((bits >> (4 * k)) & 0xF) - 8) * x[8 * w + k];
    sum += scales[(row * words + w) / 4] * part;
  }
  sum = warp_sum(sum);
  if (threadIdx.x == 0) y[row] = sum;
}
