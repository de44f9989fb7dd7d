// run: --global 800,608 --local 16,16 visible=zeros:480000 anchors=random:2000 sides=random:2000 depths=random:2000 triangles=2000 width=800 height=600
// The depth and number of the nearest front-facing triangle at each pixel. A group lists the triangles near its tile.
// A triangle is a corner and two sides, in quarters of a pixel.
constexpr int kTile = 16;
constexpr int kBatch = kTile * kTile;
constexpr int kSub = 4;

struct Triangle {
  int2 corner, u, v;
  unsigned z[3], id;
};

__device__ inline int wedge(int2 a, int2 b) { return a.x * b.y - a.y * b.x; }

__device__ inline bool touches(int corner, int u, int v, int tile) {
  return corner + max(max(u, v), 0) >= tile * kTile * kSub && corner + min(min(u, v), 0) < (tile + 1) * kTile * kSub;
}

extern "C" __global__ void rasterize(unsigned* visible, const ushort2* anchors, const char4* sides,
                                     const ushort4* depths, int triangles, int width, int height) {
  __shared__ Triangle list[kBatch];
  __shared__ int listed;
  const int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  const int tid = threadIdx.y * kTile + threadIdx.x;
  unsigned nearest = 0xffffffffu;
  for (int base = 0; base < triangles; base += kBatch) {
    if (tid == 0) listed = 0;
    __syncthreads();

    const unsigned id = base + tid;
    if (id < triangles) {
      const ushort2 anchor = anchors[id];
      const char4 s = sides[id];
      const int2 corner = make_int2((anchor.x * width * kSub) >> 16, (anchor.y * height * kSub) >> 16);
      const int2 u = make_int2(s.x, s.y), v = make_int2(s.z, s.w);
      if (wedge(u, v) > 0 && touches(corner.x, u.x, v.x, blockIdx.x) && touches(corner.y, u.y, v.y, blockIdx.y)) {
        const ushort4 z = depths[id];
        list[atomicAdd(&listed, 1)] = Triangle{corner, u, v, {z.x, z.y, z.z}, id};
      }
    }
    __syncthreads();

    for (int i = 0; i < listed; i++) {
      const Triangle& t = list[i];
      const int2 offset = make_int2(x * kSub + kSub / 2 - t.corner.x, y * kSub + kSub / 2 - t.corner.y);
      const int area = wedge(t.u, t.v);
      const int w1 = wedge(offset, t.v), w2 = wedge(t.u, offset), w0 = area - w1 - w2;
      if (w0 < 0 || w1 < 0 || w2 < 0) continue;
      const unsigned depth = (w0 * t.z[0] + w1 * t.z[1] + w2 * t.z[2]) / area;
      nearest = min(nearest, depth << 16 | t.id);
    }
    __syncthreads();
  }
  if (x < width && y < height) visible[y * width + x] = nearest;
}
