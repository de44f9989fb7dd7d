// run: --global 262144 --local 256 nearest=zeros:262144 features=random:4194304 centres=random:512 points=262144 clusters=32 dimensions=16
// The nearest centre of each point.
extern "C" __global__ void kmeans(int* nearest, const float* features, const float* centres, int points, int clusters,
                                  int dimensions) {
  __shared__ float known[1024];
  for (int i = threadIdx.x; i < clusters * dimensions; i += blockDim.x) known[i] = centres[i];
  __syncthreads();
  const int point = blockIdx.x * blockDim.x + threadIdx.x;
  if (point >= points) return;
  int best = -1;
  float shortest = 0.0f;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    float sum = 0.0f;
    for (int d = 0; d < dimensions; ++d) {
      const float gap = features[d * points + point] - known[cluster * dimensions + d];
      sum = fmaf(gap, gap, sum);
    }
    if (best < 0 || sum < shortest) shortest = sum, best = cluster;
  }
  nearest[point] = best;
}
