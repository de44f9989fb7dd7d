// run: --global 1024,768 --local 64,2 next=zeros:7077888 now=random:7077888 terrain=random:786432 nx=1024 ny=768 omega=1.2
// One step of a D2Q9 fluid on a torus: stream, then collide, or bounce back at a solid cell.
constexpr int SOLID = 240;

extern "C" __global__ void lattice_boltzmann(float* __restrict__ next, const float* __restrict__ now,
                                             const unsigned char* __restrict__ terrain, int nx, int ny, float omega) {
  constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  constexpr int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const int cell = y * nx + x, cells = nx * ny;
  const int columns[3] = {x == 0 ? nx - 1 : x - 1, x, x == nx - 1 ? 0 : x + 1};
  const int rows[3] = {y == 0 ? ny - 1 : y - 1, y, y == ny - 1 ? 0 : y + 1};
  float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
#pragma unroll
  for (int q = 0; q < 9; ++q) {
    f[q] = now[q * cells + rows[1 - cy[q]] * nx + columns[1 - cx[q]]];
    density += f[q];
    ux += cx[q] * f[q];
    uy += cy[q] * f[q];
  }
  ux /= density;
  uy /= density;
  const bool solid = terrain[cell] >= SOLID;
  const float speed_term = 1.5f * (ux * ux + uy * uy);
#pragma unroll
  for (int q = 0; q < 9; ++q) {
    const float weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36, along = 3.0f * (cx[q] * ux + cy[q] * uy);
    const float equilibrium = weight * density * (1.0f + along + 0.5f * along * along - speed_term);
    next[q * cells + cell] = solid ? f[opposite[q]] : f[q] + omega * (equilibrium - f[q]);
  }
}
