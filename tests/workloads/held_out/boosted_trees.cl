// run: --global 20224 --local 256 scores=zeros:20000 samples=random:560000 features=random:6300 thresholds=random:6300 leaves=random:6400 rows=20000 columns=28 trees=100 depth=6 rate=0.3 bias=-15.0
// Scores each sample with a forest of boosted decision trees. Each tree is complete and stored level by level.
__kernel void boosted_trees(__global float* scores, __global const float* samples, __global const ushort* features,
                            __global const float* thresholds, __global const float* leaves, int rows, int columns,
                            int trees, int depth, float rate, float bias) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  __global const float* sample = samples + row * columns;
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
  scores[row] = 1.0f / (1.0f + exp(-margin));
}
