// run: --global 1024,768 --local 64,2 next=zeros:7077888 now=random:7077888 terrain=random:786432 nx=1024 ny=768 omega=1.2
// One step of a D2Q9 fluid on a torus: stream, then collide, or bounce back at a solid cell.
#define SOLID 240
__constant int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float WEIGHT[9] = {4.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

__kernel void lattice_boltzmann(__global float* next, __global const float* now, __global const uchar* terrain, int nx,
                                int ny, float omega) {
  int x = get_global_id(0), y = get_global_id(1), cell = y * nx + x, cells = nx * ny;
  float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
  for (int q = 0; q < 9; ++q) {
    int from_x = (x - CX[q] + nx) % nx, from_y = (y - CY[q] + ny) % ny;
    f[q] = now[q * cells + from_y * nx + from_x];
    density += f[q];
    ux += CX[q] * f[q];
    uy += CY[q] * f[q];
  }
  if (terrain[cell] >= SOLID) {
    for (int q = 0; q < 9; ++q) next[q * cells + cell] = f[OPPOSITE[q]];
    return;
  }
  ux /= density;
  uy /= density;
  float speed_term = 1.5f * (ux * ux + uy * uy);
  for (int q = 0; q < 9; ++q) {
    float along = 3.0f * (CX[q] * ux + CY[q] * uy);
    float equilibrium = WEIGHT[q] * density * (1.0f + along + 0.5f * along * along - speed_term);
    next[q * cells + cell] = f[q] + omega * (equilibrium - f[q]);
  }
}
