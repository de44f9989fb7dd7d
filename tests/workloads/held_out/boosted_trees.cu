// run: --global 20224 --local 256 scores=zeros:20000 samples=random:560000 features=random:6300 thresholds=random:6300 leaves=random:6400 rows=20000 columns=28 trees=100 depth=6 rate=0.3 bias=-15.0
// Scores each sample with a forest of boosted decision trees. Each tree is complete and stored level by level.
extern "C" __global__ void boosted_trees(float* scores, const float* samples, const unsigned short* features,
                                         const float* thresholds, const float* leaves, int rows, int columns, int trees,
                                         int depth, float rate, float bias) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const float* sample = samples + row * columns;
  const int splits = (1 << depth) - 1;
  float margin = bias;
  for (int tree = 0; tree < trees; tree++) {
    const int root = tree * splits;
    int node = 0;
    while (node < splits) {
      const float value = sample[features[root + node] % columns];
      node = 2 * node + (value < thresholds[root + node] ? 1 : 2);
    }
    margin += rate * leaves[(tree << depth) + node - splits];
  }
  scores[row] = 1.0f / (1.0f + expf(-margin));
}
