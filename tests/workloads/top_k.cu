// run: --global 16384 --local 64 chosen=zeros:131072 scores=random:8192000 rows=16384 columns=500
// The columns of the 8 highest scores of each row, best first. Of equal scores, the earlier wins.
constexpr int K = 8;

struct Entry {
  float score = -3.4e38f;
  int column = -1;
};

extern "C" __global__ void top_k(int* chosen, const float* scores, int rows, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  Entry best[K];
  for (int column = 0; column < columns; ++column) {
    const float score = __ldg(scores + row * columns + column);
    if (score <= best[K - 1].score) continue;
    best[K - 1] = {score, column};
#pragma unroll
    for (int k = K - 1; k > 0; --k) {
      if (best[k].score > best[k - 1].score) {
        const Entry lower = best[k - 1];
        best[k - 1] = best[k];
        best[k] = lower;
      }
    }
  }
#pragma unroll
  for (int k = 0; k < K; ++k) chosen[row * K + k] = best[k].column;
}
