// run: --global 500224 --local 256 grid=zeros:262144 positions=random:500000 charges=random:500000 particles=500000 side=512
// Spreads each particle's charge over the four nearest points of a periodic grid, in fixed point so that sums repeat.
constexpr float kFixedOne = 65536.0f;

extern "C" __global__ void deposit_charge(int* grid, const float2* positions, const float* charges, int particles,
                                          int side) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= particles) return;
  const float2 position = positions[p];
  const float px = position.x * side, py = position.y * side;
  const float cx = floorf(px), cy = floorf(py);
  const float wx[2] = {1.0f - (px - cx), px - cx};
  const float wy[2] = {1.0f - (py - cy), py - cy};
  const float charge = charges[p] * kFixedOne;
  for (int j = 0; j < 2; j++) {
    const int y = ((int)cy + j) % side;
    for (int i = 0; i < 2; i++) {
      const int x = ((int)cx + i) % side;
      atomicAdd(&grid[y * side + x], (int)(charge * wx[i] * wy[j]));
    }
  }
}
