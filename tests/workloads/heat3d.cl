// run: --global 256,256,128 --local 32,4,2 next=zeros:8388608 now=random:8388608 nx=256 ny=256 nz=128 rate=0.1
// One step of the heat equation, with a seven-point stencil and a fixed border.
#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))
__kernel void heat3d(__global float* next, __global const float* now, int nx, int ny, int nz, float rate) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  float value = now[AT(x, y, z)];
  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {
    value += rate * (now[AT(x - 1, y, z)] + now[AT(x + 1, y, z)] + now[AT(x, y - 1, z)] + now[AT(x, y + 1, z)] +
                     now[AT(x, y, z - 1)] + now[AT(x, y, z + 1)] - 6.0f * value);
  }
  next[AT(x, y, z)] = value;
}
