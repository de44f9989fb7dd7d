// run: --global 131072 --local 64 coefficients=zeros:24576 samples=random:524544 hop=256
// The linear predictor of each frame of sound: a Hann window, autocorrelation, then the Levinson-Durbin recursion.
#define FRAME 512
#define ORDER 12
#define GROUP 64

__kernel void linear_prediction(__global float* coefficients, __global const short* samples, int hop) {
  __local float frame[FRAME], partial[ORDER + 1][GROUP];
  const int lid = get_local_id(0), group = get_group_id(0);
  for (int i = lid; i < FRAME; i += GROUP)
    frame[i] = samples[group * hop + i] / 32768.0f * (0.5f - 0.5f * cos(2.0f * M_PI_F * i / FRAME));
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int lag = 0; lag <= ORDER; lag++) {
    float sum = 0.0f;
    for (int i = lid + lag; i < FRAME; i += GROUP) sum += frame[i] * frame[i - lag];
    partial[lag][lid] = sum;
  }
  for (int stride = GROUP / 2; stride > 0; stride >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride) {
      for (int lag = 0; lag <= ORDER; lag++) partial[lag][lid] += partial[lag][lid + stride];
    }
  }

  if (lid == 0) {
    float a[ORDER], previous[ORDER], error = partial[0][0];
    for (int m = 0; m < ORDER; m++) {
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
    for (int j = 0; j < ORDER; j++) coefficients[group * ORDER + j] = a[j];
  }
}
