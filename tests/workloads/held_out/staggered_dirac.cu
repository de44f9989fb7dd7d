// run: --global 98304 --local 128 result=zeros:294912 quarks=random:294912 links=random:3538944 side=16 duration=24 mass=0.1
// The staggered Dirac operator of lattice QCD on a periodic 4D lattice. Each link is a complex 3 by 3 matrix.
// Every field has one plane of sites for each of its entries.
__device__ inline float2 operator*(float s, float2 a) { return make_float2(s * a.x, s * a.y); }
__device__ inline float2 operator*(float2 a, float2 b) {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
__device__ inline float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
__device__ inline float2 operator-(float2 a, float2 b) { return make_float2(a.x - b.x, a.y - b.y); }
__device__ inline float2 conjugate(float2 a) { return make_float2(a.x, -a.y); }

extern "C" __global__ void staggered_dirac(float2* __restrict__ result, const float2* __restrict__ quarks,
                                           const float2* __restrict__ links, int side, int duration, float mass) {
  const int site = blockIdx.x * blockDim.x + threadIdx.x, sites = side * side * side * duration;
  if (site >= sites) return;
  float2 sum[3];
  for (int r = 0; r < 3; r++) sum[r] = mass * quarks[r * sites + site];

  int stride = 1;
  float phase = 0.5f;
#pragma unroll
  for (int mu = 0; mu < 4; mu++) {
    const int extent = mu == 3 ? duration : side, at = site / stride % extent;
    const int ahead = at == extent - 1 ? site - at * stride : site + stride;
    const int behind = at == 0 ? site + (extent - 1) * stride : site - stride;
    const float2* u = links + mu * 9 * sites;
    for (int c = 0; c < 3; c++) {
      const float2 forward = quarks[c * sites + ahead], backward = quarks[c * sites + behind];
      for (int r = 0; r < 3; r++) {
        sum[r] = sum[r] + phase * (u[(3 * r + c) * sites + site] * forward -
                                   conjugate(u[(3 * c + r) * sites + behind]) * backward);
      }
    }
    if (at & 1) phase = -phase;
    stride *= extent;
  }
  for (int r = 0; r < 3; r++) result[r * sites + site] = sum[r];
}
