// run: --global 12288,6,6 --local 6,6,6 result=zeros:442368 field=random:442368 metric=random:2654208 derivative=random:36
// Applies the Laplacian in each spectral element of 6 by 6 by 6 points, in double precision.
constexpr int N = 6;
constexpr int kPoints = N * N * N;

extern "C" __global__ void spectral_element(double* __restrict__ result, const double* __restrict__ field,
                                            const double* __restrict__ metric, const double* __restrict__ derivative) {
  __shared__ double d[N][N], u[N][N][N], fr[N][N][N], fs[N][N][N], ft[N][N][N];
  const int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z;
  const int element = blockIdx.x, point = (k * N + j) * N + i;
  if (k == 0) d[j][i] = derivative[point];
  u[k][j][i] = field[element * kPoints + point];
  __syncthreads();

  double r = 0.0, s = 0.0, t = 0.0;
#pragma unroll
  for (int m = 0; m < N; m++) {
    r += d[i][m] * u[k][j][m];
    s += d[j][m] * u[k][m][i];
    t += d[k][m] * u[m][j][i];
  }
  // The upper triangle of a symmetric matrix, one plane for each entry.
  const double* g = metric + element * 6 * kPoints + point;
  fr[k][j][i] = g[0] * r + g[kPoints] * s + g[2 * kPoints] * t;
  fs[k][j][i] = g[kPoints] * r + g[3 * kPoints] * s + g[4 * kPoints] * t;
  ft[k][j][i] = g[2 * kPoints] * r + g[4 * kPoints] * s + g[5 * kPoints] * t;
  __syncthreads();

  double sum = 0.0;
#pragma unroll
  for (int m = 0; m < N; m++) sum += d[m][i] * fr[k][j][m] + d[m][j] * fs[k][m][i] + d[m][k] * ft[m][j][i];
  result[element * kPoints + point] = sum;
}
