// run: --global 500032 --local 64 posed=zeros:3000000 vertices=float:random:500000 joints=random:500000 bones=random:768 n=500000
// Poses each vertex of a mesh and its normal by a blend of the 3 by 4 matrices of four bones.
struct Vertex {
  float3 position;
  float3 normal;
  float weights[4];
};

__device__ inline float4 operator*(float s, float4 a) { return make_float4(s * a.x, s * a.y, s * a.z, s * a.w); }
__device__ inline float4 operator+(float4 a, float4 b) {
  return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}
__device__ inline float dot3(float4 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

extern "C" __global__ void skin_mesh(float* posed, const Vertex* vertices, const uchar4* joints, const float4* bones,
                                     int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Vertex v = vertices[i];
  const uchar4 joint = joints[i];
  const float scale = 1.0f / (v.weights[0] + v.weights[1] + v.weights[2] + v.weights[3]);

  float position[3], normal[3];
#pragma unroll
  for (int r = 0; r < 3; r++) {
    const float4 row = scale * (v.weights[0] * bones[3 * joint.x + r] + v.weights[1] * bones[3 * joint.y + r] +
                                v.weights[2] * bones[3 * joint.z + r] + v.weights[3] * bones[3 * joint.w + r]);
    position[r] = dot3(row, v.position) + row.w;
    normal[r] = dot3(row, v.normal);
  }
  const float inverse = rsqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
  for (int r = 0; r < 3; r++) {
    posed[6 * i + r] = position[r];
    posed[6 * i + 3 + r] = normal[r] * inverse;
  }
}
