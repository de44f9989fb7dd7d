// run: --global 144,136 --local 16,8 integrals=zeros:9316 shells=double:random:16 exponents=[2.227661,0.405771,0.109818] weights=[0.200562,0.193973,0.060449] pairs=136 box=5.0
// The distinct two-electron integrals over s shells of three Gaussians each, in double precision.
constexpr int kPrimitives = 3;
constexpr double kPi = 3.14159265358979323846;

struct Shell {
  double x, y, z, zeta;
};

struct Gaussian {
  double x, y, z, exponent, weight;
};

__device__ int2 unpack_pair(int pair) {
  const int row = (int)((sqrt(8.0 * pair + 1.0) - 1.0) / 2.0);
  return make_int2(row, pair - row * (row + 1) / 2);
}

__device__ double squared_gap(const Gaussian& a, const Gaussian& b) {
  const double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  return dx * dx + dy * dy + dz * dz;
}

__device__ Gaussian operator*(const Gaussian& a, const Gaussian& b) {
  const double exponent = a.exponent + b.exponent, s = a.exponent / exponent, t = b.exponent / exponent;
  return {s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z, exponent,
          a.weight * b.weight * exp(-a.exponent * t * squared_gap(a, b))};
}

__device__ double boys(double t) { return t < 1e-8 ? 1.0 - t / 3.0 : 0.5 * sqrt(kPi / t) * erf(sqrt(t)); }

extern "C" __global__ void electron_repulsion(double* integrals, const Shell* shells, const double* exponents,
                                              const double* weights, int pairs, double box) {
  const int ket = blockIdx.x * blockDim.x + threadIdx.x;
  const int bra = blockIdx.y * blockDim.y + threadIdx.y;
  if (bra >= pairs || ket > bra) return;
  const int2 ij = unpack_pair(bra), kl = unpack_pair(ket);
  const Shell si = shells[ij.x], sj = shells[ij.y], sk = shells[kl.x], sl = shells[kl.y];
  const auto primitive = [=](const Shell& shell, int n) {
    const double zeta = 1.0 + shell.zeta;
    return Gaussian{box * shell.x, box * shell.y, box * shell.z, exponents[n] * zeta * zeta,
                    weights[n] * zeta * sqrt(zeta)};
  };
  double sum = 0.0;
  for (int a = 0; a < kPrimitives; a++) {
    for (int b = 0; b < kPrimitives; b++) {
      const Gaussian p = primitive(si, a) * primitive(sj, b);
      for (int c = 0; c < kPrimitives; c++) {
        for (int d = 0; d < kPrimitives; d++) {
          const Gaussian q = primitive(sk, c) * primitive(sl, d);
          const double times = p.exponent * q.exponent, plus = p.exponent + q.exponent;
          sum += p.weight * q.weight / times * rsqrt(plus) * boys(times / plus * squared_gap(p, q));
        }
      }
    }
  }
  integrals[bra * (bra + 1) / 2 + ket] = 2.0 * kPi * kPi * sqrt(kPi) * sum;
}
