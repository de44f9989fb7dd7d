// run: --global 196608 --local 192 residuals=zeros:983040 state=random:983040 offsets=random:786432 normals=random:2359296 cells=196608 gamma=1.4 least=0.05
// The net Rusanov flux of a gas through the four faces of each cell of an unstructured mesh. A neighbour is given by its
// offset, and one outside the mesh is a wall. `state` holds planes of density, velocity and pressure.
constexpr int kFaces = 4;

inline __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
inline __device__ float3 operator*(float s, float3 a) { return make_float3(s * a.x, s * a.y, s * a.z); }
inline __device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

struct Gas {
  float density, pressure, energy, sound;
  float3 velocity;
};

__device__ Gas load_gas(const float* state, int cell, int cells, float gamma, float least) {
  Gas g;
  g.density = fmaxf(state[cell], least);
  g.velocity = make_float3(state[cell + cells], state[cell + 2 * cells], state[cell + 3 * cells]);
  g.pressure = fmaxf(state[cell + 4 * cells], least);
  g.energy = g.pressure / (gamma - 1.0f) + 0.5f * g.density * dot(g.velocity, g.velocity);
  g.sound = sqrtf(gamma * g.pressure / g.density);
  return g;
}

extern "C" __global__ void euler_flux(float* residuals, const float* state, const short* offsets, const float* normals,
                                      int cells, float gamma, float least) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= cells) return;
  const Gas a = load_gas(state, i, cells, gamma, least);
  float mass = 0.0f, energy = 0.0f;
  float3 momentum = make_float3(0.0f, 0.0f, 0.0f);
#pragma unroll
  for (int face = 0; face < kFaces; face++) {
    const float3 n = make_float3(normals[i + (3 * face) * cells], normals[i + (3 * face + 1) * cells],
                                 normals[i + (3 * face + 2) * cells]);
    const int neighbour = i + offsets[i + face * cells];
    if (neighbour >= 0 && neighbour < cells) {
      const Gas b = load_gas(state, neighbour, cells, gamma, least);
      const float area = sqrtf(dot(n, n)), ua = dot(a.velocity, n), ub = dot(b.velocity, n);
      const float speed = fmaxf(fabsf(ua) + a.sound * area, fabsf(ub) + b.sound * area);
      mass += 0.5f * (a.density * (ua + speed) + b.density * (ub - speed));
      momentum = momentum + 0.5f * (a.density * (ua + speed) * a.velocity + b.density * (ub - speed) * b.velocity +
                                    (a.pressure + b.pressure) * n);
      energy += 0.5f * (a.energy * (ua + speed) + b.energy * (ub - speed) + a.pressure * ua + b.pressure * ub);
    } else {
      momentum = momentum + a.pressure * n;
    }
  }
  residuals[i] = mass;
  residuals[i + cells] = momentum.x;
  residuals[i + 2 * cells] = momentum.y;
  residuals[i + 3 * cells] = momentum.z;
  residuals[i + 4 * cells] = energy;
}
