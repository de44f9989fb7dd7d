// run: --global 384,3 --local 128,1 out=zeros:230400 x=random:230400 delta=random:230400 log_a=random:6144 b=random:9600 c=random:9600 skip=random:384 length=200 channels=384 bias=-3.0
// Mamba's state-space layer, one channel of a sequence to a work-item. The group shares each chunk of `b` and `c`.
constexpr int kState = 16;
constexpr int kChunk = 32;

extern "C" __global__ void selective_scan(float* __restrict__ out, const float* __restrict__ x,
                                          const float* __restrict__ delta, const float* __restrict__ log_a,
                                          const float* __restrict__ b, const float* __restrict__ c,
                                          const float* __restrict__ skip, int length, int channels, float bias) {
  __shared__ float bs[kChunk * kState], cs[kChunk * kState];
  const int channel = blockIdx.x * blockDim.x + threadIdx.x, sequence = blockIdx.y;
  const float d = skip[channel];
  float a[kState], h[kState] = {};
#pragma unroll
  for (int s = 0; s < kState; s++) a[s] = -expf(log_a[channel * kState + s]);
  for (int start = 0; start < length; start += kChunk) {
    const int steps = min(kChunk, length - start), token = sequence * length + start;
    for (int i = threadIdx.x; i < steps * kState; i += blockDim.x) {
      bs[i] = b[token * kState + i];
      cs[i] = c[token * kState + i];
    }
    __syncthreads();

    for (int t = 0; t < steps; t++) {
      const int at = (token + t) * channels + channel;
      const float u = x[at], dt = log1pf(expf(delta[at] + bias));
      float y = d * u;
#pragma unroll
      for (int s = 0; s < kState; s++) {
        h[s] = expf(dt * a[s]) * h[s] + dt * u * bs[t * kState + s];
        y += h[s] * cs[t * kState + s];
      }
      out[at] = y;
    }
    __syncthreads();
  }
}
