// run: --global 500032 --local 64 posed=zeros:3000000 vertices=float:random:500000 joints=random:500000 bones=random:768 n=500000
// Poses each vertex of a mesh and its normal by a blend of the 3 by 4 matrices of four bones.
typedef struct {
  float position[3];
  float normal[3];
  float weights[4];
} Vertex;

__kernel void skin_mesh(__global float* posed, __global const Vertex* vertices, __global const uchar4* joints,
                        __global const float4* bones, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  const Vertex v = vertices[i];
  const int4 bone = 3 * convert_int4(joints[i]);
  float4 w = vload4(0, v.weights);
  w /= w.x + w.y + w.z + w.w;

  float4 m[3];
  for (int r = 0; r < 3; r++)
    m[r] = w.x * bones[bone.x + r] + w.y * bones[bone.y + r] + w.z * bones[bone.z + r] + w.w * bones[bone.w + r];

  const float4 p = (float4)(vload3(0, v.position), 1.0f);
  const float3 d = vload3(0, v.normal);
  vstore3((float3)(dot(m[0], p), dot(m[1], p), dot(m[2], p)), 2 * i, posed);
  vstore3(normalize((float3)(dot(m[0].xyz, d), dot(m[1].xyz, d), dot(m[2].xyz, d))), 2 * i + 1, posed);
}
