// run: --global 98304 --local 32 factors=zeros:3145728 matrices=random:3145728 ridge=32
// The Cholesky factor of each 32 by 32 matrix, given by its lower triangle, with `ridge` added to the diagonal.
constexpr int N = 32;

extern "C" __global__ void cholesky(float* factors, const float* matrices, float ridge) {
  __shared__ float a[N][N + 1];
  const int lane = threadIdx.x, base = blockIdx.x * N * N;
  for (int row = 0; row < N; ++row) a[row][lane] = matrices[base + row * N + lane] + (row == lane ? ridge : 0.0f);
  __syncwarp();
  for (int k = 0; k < N; ++k) {
    float rest = 0.0f;
    if (lane >= k) {
      rest = a[lane][k];
      for (int column = 0; column < k; ++column) rest -= a[lane][column] * a[k][column];
    }
    a[lane][k] = rest * rsqrtf(__shfl_sync(0xffffffff, rest, k));
    __syncwarp();
  }
  for (int row = 0; row < N; ++row) factors[base + row * N + lane] = a[row][lane];
}
