// run: --global 98304 --local 32 factors=zeros:3145728 matrices=random:3145728 ridge=32
// The Cholesky factor of each 32 by 32 matrix, given by its lower triangle, with `ridge` added to the diagonal.
#define N 32
__kernel void cholesky(__global float* factors, __global const float* matrices, float ridge) {
  __local float a[N][N + 1];
  int me = get_local_id(0), base = get_group_id(0) * N * N;
  for (int row = 0; row < N; ++row) a[row][me] = matrices[base + row * N + me] + (row == me ? ridge : 0.0f);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < N; ++k) {
    if (me == k) a[k][k] = sqrt(a[k][k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me > k) a[me][k] /= a[k][k];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int column = k + 1; column <= me; ++column) a[me][column] -= a[me][k] * a[column][k];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int row = 0; row < N; ++row) factors[base + row * N + me] = me <= row ? a[row][me] : 0.0f;
}
