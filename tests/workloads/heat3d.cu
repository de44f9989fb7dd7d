// run: --global 256,256,128 --local 32,4,2 next=zeros:8388608 now=random:8388608 nx=256 ny=256 nz=128 rate=0.1
// One step of the heat equation, with a seven-point stencil and a fixed border.
extern "C" __global__ void heat3d(float* next, const float* now, int nx, int ny, int nz, float rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  int plane = nx * ny, i = z * plane + y * nx + x;
  if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
    next[i] = now[i];
    return;
  }
  float around = now[i - 1] + now[i + 1] + now[i - nx] + now[i + nx] + now[i - plane] + now[i + plane];
  next[i] = now[i] + rate * (around - 6.0f * now[i]);
}
