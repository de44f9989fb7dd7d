// run: --global 8192 --local 64 y=zeros:8192 a=random:8388608 x=random:1024 rows=8192 columns=1024
// A matrix times a vector, with each thread walking along its own row.
extern "C" __global__ void gemv(float* y, const float* a, const float* x, int rows, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const float* mine = a + (size_t)row * columns;
  float sum = 0.0f;
  for (int k = 0; k < columns; ++k) sum += mine[k] * x[k];
  y[row] = sum;
}
