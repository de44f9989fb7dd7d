// run: --global 500224 --local 256 grid=zeros:262144 positions=random:500000 charges=random:500000 particles=500000 side=512
// Spreads each particle's charge over the four nearest points of a periodic grid, in fixed point so that sums repeat.
#define FIXED_ONE 65536.0f

__kernel void deposit_charge(__global int* grid, __global const float2* positions, __global const float* charges,
                             int particles, int side) {
  const int p = get_global_id(0);
  if (p >= particles) return;
  const float2 at = positions[p] * (float)side;
  const float2 cell = floor(at);
  const float2 offset = at - cell;
  const float wx[2] = {1.0f - offset.x, offset.x};
  const float wy[2] = {1.0f - offset.y, offset.y};
  const float charge = charges[p] * FIXED_ONE;
  for (int j = 0; j < 2; j++) {
    const int y = ((int)cell.y + j) % side;
    for (int i = 0; i < 2; i++) {
      const int x = ((int)cell.x + i) % side;
      atomic_add(&grid[y * side + x], (int)(charge * wx[i] * wy[j]));
    }
  }
}
