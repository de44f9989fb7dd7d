// run: --global 524288 --local 128 spectra=zeros:1048576 signals=random:1048576
// Fourier transforms of 256 points each, by Stockham's radix-2 steps in local memory.
#define POINTS 256
float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

__kernel void fft(__global float2* spectra, __global const float2* signals) {
  __local float2 data[POINTS];
  int me = get_local_id(0), base = get_group_id(0) * POINTS;
  float2 a = signals[base + me], b = signals[base + me + POINTS / 2];
  for (int span = 1; span < POINTS; span *= 2) {
    int k = me % span, to = (me / span) * 2 * span + k;
    float angle = -M_PI_F * k / span;
    b = times(b, (float2)(cos(angle), sin(angle)));
    data[to] = a + b;
    data[to + span] = a - b;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = data[me];
    b = data[me + POINTS / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  spectra[base + me] = a;
  spectra[base + me + POINTS / 2] = b;
}
