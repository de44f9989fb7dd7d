// run: --global 32768 --local 64 out=zeros:8388608 in=random:8388608 gain=random:256 bias=random:256 columns=256
// Normalizes each row, one row to a work-item.
__kernel void layer_norm(__global float* out, __global const float* in, __global const float* gain,
                         __global const float* bias, int columns) {
  int base = get_global_id(0) * columns;
  float mean = 0.0f, variance = 0.0f;
  for (int i = 0; i < columns; ++i) mean += in[base + i];
  mean /= columns;
  for (int i = 0; i < columns; ++i) variance += pown(in[base + i] - mean, 2);
  float scale = 1.0f / sqrt(variance / columns + 1e-5f);
  for (int i = 0; i < columns; ++i) out[base + i] = (in[base + i] - mean) * scale * gain[i] + bias[i];
}
