// run: --global 24064 --local 128 x=zeros:1536000 lower=random:1536000 diagonal=random:1536000 upper=random:1536000 right=random:1536000 systems=24000 n=64 shift=2
// Solves interleaved tridiagonal systems in double precision by the Thomas algorithm, with `shift` added to the diagonal.
constexpr int MAX_N = 64;

extern "C" __global__ void tridiagonal(double* x, const double* lower, const double* diagonal, const double* upper,
                                       const double* right, int systems, int n, double shift) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= systems) return;
  double ratios[MAX_N], values[MAX_N], ratio = 0.0, value = 0.0;
  for (int i = 0; i < n; ++i, at += systems) {
    const double below = lower[at], scale = 1.0 / (diagonal[at] + shift - below * ratio);
    ratios[i] = ratio = upper[at] * scale;
    values[i] = value = (right[at] - below * value) * scale;
  }
  value = 0.0;
  for (int i = n - 1; i >= 0; --i) {
    at -= systems;
    x[at] = value = values[i] - ratios[i] * value;
  }
}
