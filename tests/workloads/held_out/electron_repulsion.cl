// run: --global 144,136 --local 16,8 integrals=zeros:9316 shells=double:random:16 exponents=[2.227661,0.405771,0.109818] weights=[0.200562,0.193973,0.060449] pairs=136 box=5.0
// The distinct two-electron integrals over s shells of three Gaussians each, in double precision.
#define PRIMITIVES 3

typedef struct {
  double x, y, z, zeta;
} Shell;

typedef struct {
  double3 centre;
  double exponent, weight;
} Gaussian;

int2 unpack_pair(int pair) {
  const int row = (int)((sqrt(8.0 * pair + 1.0) - 1.0) / 2.0);
  return (int2)(row, pair - row * (row + 1) / 2);
}

Gaussian primitive(Shell shell, double exponent, double weight, double box) {
  const double zeta = 1.0 + shell.zeta;
  const Gaussian g = {box * (double3)(shell.x, shell.y, shell.z), exponent * zeta * zeta, weight * zeta * sqrt(zeta)};
  return g;
}

Gaussian product(Gaussian a, Gaussian b) {
  const double3 gap = a.centre - b.centre;
  Gaussian g;
  g.exponent = a.exponent + b.exponent;
  g.centre = (a.exponent * a.centre + b.exponent * b.centre) / g.exponent;
  g.weight = a.weight * b.weight * exp(-a.exponent * b.exponent / g.exponent * dot(gap, gap));
  return g;
}

double boys(double t) { return t < 1e-8 ? 1.0 - t / 3.0 : 0.5 * sqrt(M_PI / t) * erf(sqrt(t)); }

__kernel void electron_repulsion(__global double* integrals, __global const Shell* shells, __constant double* exponents,
                                 __constant double* weights, int pairs, double box) {
  const int ket = get_global_id(0), bra = get_global_id(1);
  if (bra >= pairs || ket > bra) return;
  const int2 ij = unpack_pair(bra), kl = unpack_pair(ket);
  const Shell si = shells[ij.x], sj = shells[ij.y], sk = shells[kl.x], sl = shells[kl.y];
  double sum = 0.0;
  for (int a = 0; a < PRIMITIVES; a++) {
    for (int b = 0; b < PRIMITIVES; b++) {
      const Gaussian p =
          product(primitive(si, exponents[a], weights[a], box), primitive(sj, exponents[b], weights[b], box));
      for (int c = 0; c < PRIMITIVES; c++) {
        for (int d = 0; d < PRIMITIVES; d++) {
          const Gaussian q =
              product(primitive(sk, exponents[c], weights[c], box), primitive(sl, exponents[d], weights[d], box));
          const double3 gap = p.centre - q.centre;
          const double times = p.exponent * q.exponent, plus = p.exponent + q.exponent;
          sum += p.weight * q.weight / (times * sqrt(plus)) * boys(times / plus * dot(gap, gap));
        }
      }
    }
  }
  integrals[bra * (bra + 1) / 2 + ket] = 2.0 * M_PI * M_PI * sqrt(M_PI) * sum;
}
