// run: --global 524288 --local 128 spectra=zeros:1048576 signals=random:1048576
// Fourier transforms of 256 points each, by Stockham's radix-2 steps in shared memory.
constexpr int POINTS = 256;

extern "C" __global__ void fft(float2* spectra, const float2* signals) {
  __shared__ float2 data[POINTS];
  const int me = threadIdx.x, first = blockIdx.x * POINTS + me;
  float2 a = signals[first], b = signals[first + POINTS / 2];
#pragma unroll
  for (int span = 1; span < POINTS; span <<= 1) {
    const int k = me & (span - 1), to = 2 * me - k;
    float s, c;
    sincosf(-3.14159265f * k / span, &s, &c);
    const float2 turned = make_float2(b.x * c - b.y * s, b.x * s + b.y * c);
    data[to] = make_float2(a.x + turned.x, a.y + turned.y);
    data[to + span] = make_float2(a.x - turned.x, a.y - turned.y);
    __syncthreads();
    a = data[me];
    b = data[me + POINTS / 2];
    __syncthreads();
  }
  spectra[first] = a;
  spectra[first + POINTS / 2] = b;
}
