// run: --global 64,64,64 --local 8,8,4 volume=zeros:262144 views=random:262144 turns=[1,0,0.9239,0.3827,0.7071,0.7071,0.3827,0.9239,0,1,-0.3827,0.9239,-0.7071,0.7071,-0.9239,0.3827,-1,0,-0.9239,-0.3827,-0.7071,-0.7071,-0.3827,-0.9239,0,-1,0.3827,-0.9239,0.7071,-0.7071,0.9239,-0.3827] side=64 count=16 detector=128 source=160.0 zoom=1.6
// Adds up cone-beam X-ray views into a volume, with bilinear sampling. `turns` holds each view's cosine and sine.
struct View {
  const float* pixels;
  int size;

  __device__ float at(int u, int v) const {
    return u >= 0 && u < size && v >= 0 && v < size ? pixels[v * size + u] : 0.0f;
  }

  __device__ float sample(float u, float v) const {
    const int u0 = (int)floorf(u), v0 = (int)floorf(v);
    const float a = u - u0, b = v - v0;
    return (1.0f - b) * ((1.0f - a) * at(u0, v0) + a * at(u0 + 1, v0)) +
           b * ((1.0f - a) * at(u0, v0 + 1) + a * at(u0 + 1, v0 + 1));
  }
};

extern "C" __global__ void back_project(float* volume, const float* views, const float2* turns, int side, int count,
                                        int detector, float source, float zoom) {
  const int ix = blockIdx.x * blockDim.x + threadIdx.x;
  const int iy = blockIdx.y * blockDim.y + threadIdx.y;
  const int iz = blockIdx.z * blockDim.z + threadIdx.z;
  if (ix >= side || iy >= side || iz >= side) return;
  const float middle = 0.5f * (side - 1), centre = 0.5f * (detector - 1);
  const float x = ix - middle, y = iy - middle, z = iz - middle;
  float sum = 0.0f;
  for (int k = 0; k < count; k++) {
    const float2 turn = turns[k];
    const float w = source / (source - (x * turn.x + y * turn.y));
    const View view{views + k * detector * detector, detector};
    sum += w * w * view.sample((y * turn.x - x * turn.y) * w * zoom + centre, z * w * zoom + centre);
  }
  volume[(iz * side + iy) * side + ix] = sum;
}
