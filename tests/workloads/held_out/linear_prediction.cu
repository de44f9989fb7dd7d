// run: --global 131072 --local 64 coefficients=zeros:24576 samples=random:524544 hop=256
// The linear predictor of each frame of sound: a Hann window, autocorrelation, then the Levinson-Durbin recursion.
constexpr int kFrame = 512;
constexpr int kOrder = 12;
constexpr int kBlock = 64;

extern "C" __global__ void linear_prediction(float* coefficients, const short* samples, int hop) {
  __shared__ float frame[kFrame], partial[kOrder + 1][kBlock];
  const int tid = threadIdx.x;
  for (int i = tid; i < kFrame; i += kBlock)
    frame[i] = samples[blockIdx.x * hop + i] / 32768.0f * (0.5f - 0.5f * cospif(2.0f * i / kFrame));
  __syncthreads();

  for (int lag = 0; lag <= kOrder; lag++) {
    float sum = 0.0f;
    for (int i = tid + lag; i < kFrame; i += kBlock) sum += frame[i] * frame[i - lag];
    partial[lag][tid] = sum;
  }
  for (int stride = kBlock / 2; stride > 0; stride >>= 1) {
    __syncthreads();
    if (tid < stride) {
      for (int lag = 0; lag <= kOrder; lag++) partial[lag][tid] += partial[lag][tid + stride];
    }
  }

  if (tid == 0) {
    float a[kOrder], previous[kOrder], error = partial[0][0];
    for (int m = 0; m < kOrder; m++) {
      float rest = partial[m + 1][0];
      for (int j = 0; j < m; j++) {
        rest -= a[j] * partial[m - j][0];
        previous[j] = a[j];
      }
      const float reflection = rest / error;
      for (int j = 0; j < m; j++) a[j] -= reflection * previous[m - 1 - j];
      a[m] = reflection;
      error *= 1.0f - reflection * reflection;
    }
    for (int j = 0; j < kOrder; j++) coefficients[blockIdx.x * kOrder + j] = a[j];
  }
}
