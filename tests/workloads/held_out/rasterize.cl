// run: --global 800,608 --local 16,16 visible=zeros:480000 anchors=random:2000 sides=random:2000 depths=random:2000 triangles=2000 width=800 height=600
// The depth and number of the nearest front-facing triangle at each pixel. A group lists the triangles near its tile.
// A triangle is a corner and two sides, in quarters of a pixel.
#define TILE 16
#define BATCH (TILE * TILE)
#define SUB 4

typedef struct {
  int2 corner, u, v;
  uint z[3], id;
} Triangle;

int wedge(int2 a, int2 b) { return a.x * b.y - a.y * b.x; }

__kernel void rasterize(__global uint* visible, __global const ushort2* anchors, __global const char4* sides,
                        __global const ushort4* depths, int triangles, int width, int height) {
  __local Triangle list[BATCH];
  __local int listed;
  const int x = get_global_id(0), y = get_global_id(1), lid = get_local_id(1) * TILE + get_local_id(0);
  const int2 origin = (int2)(get_group_id(0), get_group_id(1)) * (TILE * SUB);
  const int2 pixel = (int2)(x, y) * SUB + SUB / 2;
  uint nearest = UINT_MAX;
  for (int base = 0; base < triangles; base += BATCH) {
    if (lid == 0) listed = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const int id = base + lid;
    if (id < triangles) {
      const int2 corner = (convert_int2(anchors[id]) * (int2)(width, height) * SUB) >> 16;
      const int4 s = convert_int4(sides[id]);
      const int2 low = corner + min(min(s.xy, s.zw), 0), high = corner + max(max(s.xy, s.zw), 0);
      if (wedge(s.xy, s.zw) > 0 && all(high >= origin) && all(low < origin + TILE * SUB)) {
        const ushort4 z = depths[id];
        const Triangle t = {corner, s.xy, s.zw, {z.x, z.y, z.z}, id};
        list[atomic_inc(&listed)] = t;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = 0; i < listed; i++) {
      const Triangle t = list[i];
      const int area = wedge(t.u, t.v);
      const int w1 = wedge(pixel - t.corner, t.v), w2 = wedge(t.u, pixel - t.corner), w0 = area - w1 - w2;
      if (w0 < 0 || w1 < 0 || w2 < 0) continue;
      const uint depth = (w0 * t.z[0] + w1 * t.z[1] + w2 * t.z[2]) / area;
      nearest = min(nearest, depth << 16 | t.id);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (x < width && y < height) visible[y * width + x] = nearest;
}
