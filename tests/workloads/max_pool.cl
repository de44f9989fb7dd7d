// run: --global 802816 --local 256 out=zeros:802816 in=random:3211264 count=802816 height=112 width=112 out_height=56 out_width=56 size=3 stride=2 pad=1
// Max pooling of each plane of a tensor, over a flat index.
__kernel void max_pool(__global float* out, __global const float* in, int count, int height, int width, int out_height,
                       int out_width, int size, int stride, int pad) {
  for (int index = get_global_id(0); index < count; index += get_global_size(0)) {
    const int ox = index % out_width;
    const int oy = (index / out_width) % out_height;
    const int plane = index / out_width / out_height;
    const int top = oy * stride - pad, left = ox * stride - pad;
    const int bottom = min(top + size, height), right = min(left + size, width);
    __global const float* slice = in + plane * height * width;
    float best = -FLT_MAX;
    for (int y = max(top, 0); y < bottom; ++y) {
      for (int x = max(left, 0); x < right; ++x) {
        if (slice[y * width + x] > best) best = slice[y * width + x];
      }
    }
    out[index] = best;
  }
}
