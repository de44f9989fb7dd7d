// run: --global 12288,6,6 --local 6,6,6 result=zeros:442368 field=random:442368 metric=random:2654208 derivative=random:36
// Applies the Laplacian in each spectral element of 6 by 6 by 6 points, in double precision.
#define N 6
#define POINTS (N * N * N)

__kernel void spectral_element(__global double* result, __global const double* field, __global const double* metric,
                               __global const double* derivative) {
  __local double d[N][N], u[N][N][N], fr[N][N][N], fs[N][N][N], ft[N][N][N];
  const int i = get_local_id(0), j = get_local_id(1), k = get_local_id(2);
  const int element = get_group_id(0), point = (k * N + j) * N + i;
  if (k == 0) d[j][i] = derivative[point];
  u[k][j][i] = field[element * POINTS + point];
  barrier(CLK_LOCAL_MEM_FENCE);

  double r = 0.0, s = 0.0, t = 0.0;
  for (int m = 0; m < N; m++) {
    r += d[i][m] * u[k][j][m];
    s += d[j][m] * u[k][m][i];
    t += d[k][m] * u[m][j][i];
  }
  // The upper triangle of a symmetric matrix, one plane for each entry.
  __global const double* g = metric + element * 6 * POINTS + point;
  fr[k][j][i] = g[0] * r + g[POINTS] * s + g[2 * POINTS] * t;
  fs[k][j][i] = g[POINTS] * r + g[3 * POINTS] * s + g[4 * POINTS] * t;
  ft[k][j][i] = g[2 * POINTS] * r + g[4 * POINTS] * s + g[5 * POINTS] * t;
  barrier(CLK_LOCAL_MEM_FENCE);

  double sum = 0.0;
  for (int m = 0; m < N; m++) sum += d[m][i] * fr[k][j][m] + d[m][j] * fs[k][m][i] + d[m][k] * ft[m][j][i];
  result[element * POINTS + point] = sum;
}
