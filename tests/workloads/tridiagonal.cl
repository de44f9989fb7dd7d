// run: --global 24064 --local 128 x=zeros:1536000 lower=random:1536000 diagonal=random:1536000 upper=random:1536000 right=random:1536000 systems=24000 n=64 shift=2
// Solves interleaved tridiagonal systems in double precision by the Thomas algorithm, with `shift` added to the diagonal.
#define MAX_N 64
__kernel void tridiagonal(__global double* x, __global const double* lower, __global const double* diagonal,
                          __global const double* upper, __global const double* right, int systems, int n, double shift) {
  int system = get_global_id(0);
  if (system >= systems) return;
  double ratio[MAX_N], pivot = diagonal[system] + shift, value = right[system] / pivot;
  ratio[0] = upper[system] / pivot;
  x[system] = value;
  for (int i = 1; i < n; ++i) {
    int at = i * systems + system;
    pivot = diagonal[at] + shift - lower[at] * ratio[i - 1];
    ratio[i] = upper[at] / pivot;
    value = (right[at] - lower[at] * value) / pivot;
    x[at] = value;
  }
  for (int i = n - 2; i >= 0; --i) {
    value = x[i * systems + system] - ratio[i] * value;
    x[i * systems + system] = value;
  }
}
