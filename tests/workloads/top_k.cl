// run: --global 16384 --local 64 chosen=zeros:131072 scores=random:8192000 rows=16384 columns=500
// The columns of the 8 highest scores of each row, best first. Of equal scores, the earlier wins.
#define K 8
__kernel void top_k(__global int* chosen, __global const float* scores, int rows, int columns) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float best[K];
  int best_column[K];
  for (int k = 0; k < K; ++k) {
    best[k] = -INFINITY;
    best_column[k] = -1;
  }
  for (int column = 0; column < columns; ++column) {
    float score = scores[row * columns + column];
    if (score <= best[K - 1]) continue;
    int k = K - 1;
    for (; k > 0 && best[k - 1] < score; --k) {
      best[k] = best[k - 1];
      best_column[k] = best_column[k - 1];
    }
    best[k] = score;
    best_column[k] = column;
  }
  for (int k = 0; k < K; ++k) chosen[row * K + k] = best_column[k];
}
