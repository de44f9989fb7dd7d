// run: --global 8192 --local 64 y=zeros:8192 a=random:8388608 x=random:1024 rows=8192 columns=1024
// A matrix times a vector, with each work-item walking along its own row.
__kernel void gemv(__global float* y, __global const float* a, __global const float* x, int rows, int columns) {
  int row = get_global_id(0);
  if (row < rows) {
    y[row] = 0.0f;
    for (int k = 0; k < columns; ++k) y[row] += a[row * columns + k] * x[k];
  }
}
