// run: --global 2560,1440 out=zeros:3686400 in=random:3686400 width=2560 height=1440
// The median of each 3 by 3 window of a grey image.
__kernel void median(__global uchar* out, __global const uchar* in, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1), count = 0;
  uchar window[9];
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      window[count++] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
  for (int i = 0; i < 5; ++i) {
    for (int j = i + 1; j < 9; ++j) {
      uchar low = min(window[i], window[j]);
      window[j] = max(window[i], window[j]);
      window[i] = low;
    }
  }
  out[y * width + x] = window[4];
}
