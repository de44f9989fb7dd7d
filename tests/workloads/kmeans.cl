// run: --global 262144 --local 256 nearest=zeros:262144 features=random:4194304 centres=random:512 points=262144 clusters=32 dimensions=16
// The nearest centre of each point.
__kernel void kmeans(__global int* nearest, __global const float* features, __global const float* centres, int points,
                     int clusters, int dimensions) {
  int point = get_global_id(0), best = 0;
  if (point >= points) return;
  float shortest = FLT_MAX;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    float distance = 0.0f;
    for (int d = 0; d < dimensions; ++d) {
      float difference = features[d * points + point] - centres[cluster * dimensions + d];
      distance += difference * difference;
    }
    if (distance < shortest) {
      shortest = distance;
      best = cluster;
    }
  }
  nearest[point] = best;
}
