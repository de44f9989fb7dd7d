// run: --global 262144 --local 128 y=zeros:262144 values=random:8388608 columns=random:8388608 lengths=random:262144 x=random:262144 rows=262144 width=32
// A sparse matrix times a vector, one row to a work-item. Each row has a slot of `width` entries, and uses some.
__kernel void spmv(__global float* y, __global const float* values, __global const uint* columns,
                   __global const uchar* lengths, __global const float* x, int rows, int width) {
  int row = get_global_id(0);
  if (row >= rows) return;
  int start = row * width, end = start + 1 + lengths[row] % width;
  float sum = 0.0f;
  for (int entry = start; entry < end; ++entry) sum += values[entry] * x[columns[entry] % rows];
  y[row] = sum;
}
