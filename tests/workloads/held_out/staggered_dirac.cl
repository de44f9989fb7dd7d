// run: --global 98304 --local 128 result=zeros:294912 quarks=random:294912 links=random:3538944 side=16 duration=24 mass=0.1
// The staggered Dirac operator of lattice QCD on a periodic 4D lattice. Each link is a complex 3 by 3 matrix.
// Every field has one plane of sites for each of its entries.
float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
float2 conjugate_times(float2 a, float2 b) { return (float2)(a.x * b.x + a.y * b.y, a.x * b.y - a.y * b.x); }

__kernel void staggered_dirac(__global float2* result, __global const float2* quarks, __global const float2* links,
                              int side, int duration, float mass) {
  const int site = get_global_id(0), sites = side * side * side * duration;
  if (site >= sites) return;
  float2 sum[3];
  for (int r = 0; r < 3; r++) sum[r] = mass * quarks[r * sites + site];

  int stride = 1;
  float phase = 0.5f;
  for (int mu = 0; mu < 4; mu++) {
    const int extent = mu == 3 ? duration : side, at = site / stride % extent;
    const int ahead = at == extent - 1 ? site - at * stride : site + stride;
    const int behind = at == 0 ? site + (extent - 1) * stride : site - stride;
    __global const float2* u = links + mu * 9 * sites;
    for (int c = 0; c < 3; c++) {
      const float2 forward = quarks[c * sites + ahead], backward = quarks[c * sites + behind];
      for (int r = 0; r < 3; r++) {
        sum[r] += phase * (times(u[(3 * r + c) * sites + site], forward) -
                           conjugate_times(u[(3 * c + r) * sites + behind], backward));
      }
    }
    if (at & 1) phase = -phase;
    stride *= extent;
  }
  for (int r = 0; r < 3; r++) result[r * sites + site] = sum[r];
}
