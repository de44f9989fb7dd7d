// run: --global 384,3 --local 128,1 out=zeros:230400 x=random:230400 delta=random:230400 log_a=random:6144 b=random:9600 c=random:9600 skip=random:384 length=200 channels=384 bias=-3.0
// Mamba's state-space layer, one channel of a sequence to a work-item. The group shares each chunk of `b` and `c`.
#define STATE 16
#define CHUNK 32

__kernel void selective_scan(__global float* out, __global const float* x, __global const float* delta,
                             __global const float* log_a, __global const float* b, __global const float* c,
                             __global const float* skip, int length, int channels, float bias) {
  __local float bs[CHUNK * STATE], cs[CHUNK * STATE];
  const int channel = get_global_id(0), sequence = get_global_id(1);
  const float d = skip[channel];
  float a[STATE], h[STATE];
  for (int s = 0; s < STATE; s++) {
    a[s] = -exp(log_a[channel * STATE + s]);
    h[s] = 0.0f;
  }
  for (int start = 0; start < length; start += CHUNK) {
    const int steps = min(CHUNK, length - start), token = sequence * length + start;
    for (int i = get_local_id(0); i < steps * STATE; i += get_local_size(0)) {
      bs[i] = b[token * STATE + i];
      cs[i] = c[token * STATE + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int t = 0; t < steps; t++) {
      const int at = (token + t) * channels + channel;
      const float u = x[at], dt = log1p(exp(delta[at] + bias));
      float y = d * u;
      for (int s = 0; s < STATE; s++) {
        h[s] = exp(dt * a[s]) * h[s] + dt * u * bs[t * STATE + s];
        y += h[s] * cs[t * STATE + s];
      }
      out[at] = y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
