// run: --global 64,64,64 --local 8,8,4 volume=zeros:262144 views=random:262144 turns=[1,0,0.9239,0.3827,0.7071,0.7071,0.3827,0.9239,0,1,-0.3827,0.9239,-0.7071,0.7071,-0.9239,0.3827,-1,0,-0.9239,-0.3827,-0.7071,-0.7071,-0.3827,-0.9239,0,-1,0.3827,-0.9239,0.7071,-0.7071,0.9239,-0.3827] side=64 count=16 detector=128 source=160.0 zoom=1.6
// Adds up cone-beam X-ray views into a volume, with bilinear sampling. `turns` holds each view's cosine and sine.
float texel(__global const float* view, int size, int u, int v) {
  return u >= 0 && u < size && v >= 0 && v < size ? view[v * size + u] : 0.0f;
}

__kernel void back_project(__global float* volume, __global const float* views, __constant float2* turns, int side,
                           int count, int detector, float source, float zoom) {
  const int ix = get_global_id(0), iy = get_global_id(1), iz = get_global_id(2);
  if (ix >= side || iy >= side || iz >= side) return;
  const float middle = 0.5f * (side - 1), centre = 0.5f * (detector - 1);
  const float x = ix - middle, y = iy - middle, z = iz - middle;
  float sum = 0.0f;
  for (int k = 0; k < count; k++) {
    const float2 turn = turns[k];
    const float w = source / (source - (x * turn.x + y * turn.y));
    const float u = (y * turn.x - x * turn.y) * w * zoom + centre, v = z * w * zoom + centre;
    const int u0 = (int)floor(u), v0 = (int)floor(v);
    __global const float* view = views + k * detector * detector;
    const float top = mix(texel(view, detector, u0, v0), texel(view, detector, u0 + 1, v0), u - u0);
    const float bottom = mix(texel(view, detector, u0, v0 + 1), texel(view, detector, u0 + 1, v0 + 1), u - u0);
    sum += w * w * mix(top, bottom, v - v0);
  }
  volume[(iz * side + iy) * side + ix] = sum;
}
