// run: --global 262144 --local 128 y=zeros:262144 values=random:8388608 columns=random:8388608 lengths=random:262144 x=random:262144 rows=262144 width=32
// A sparse matrix times a vector, one row to a thread. Each row has a slot of `width` entries, and uses some.
extern "C" __global__ void spmv(float* __restrict__ y, const float* __restrict__ values,
                                const unsigned* __restrict__ columns, const unsigned char* __restrict__ lengths,
                                const float* __restrict__ x, int rows, int width) {
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    int start = row * width, length = 1 + lengths[row] % width;
    float sum = 0.0f;
    for (int k = 0; k < length; ++k) sum += values[start + k] * x[columns[start + k] % rows];
    y[row] = sum;
  }
}
