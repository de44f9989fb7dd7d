// run: --global 1048576 --local 128 out=zeros:8192000 in=random:8192000 columns=1000 scale=8
// The softmax of each row, one row to a block.
template <class Operation>
__device__ float over_block(float value, Operation operation) {
  __shared__ float of_warp[32];
  for (int step = 16; step > 0; step /= 2) value = operation(value, __shfl_xor_sync(0xffffffff, value, step));
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warp[0];
  for (int warp = 1; warp < blockDim.x / 32; ++warp) value = operation(value, of_warp[warp]);
  return value;
}

extern "C" __global__ void softmax(float* out, const float* in, int columns, float scale) {
  const size_t row = (size_t)blockIdx.x * columns;
  float top = -3.4e38f, sum = 0.0f;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) top = fmaxf(top, scale * in[row + i]);
  top = over_block(top, [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += expf(scale * in[row + i] - top);
  sum = over_block(sum, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < columns; i += blockDim.x) out[row + i] = expf(scale * in[row + i] - top) / sum;
}
