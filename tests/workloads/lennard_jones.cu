// run: --global 65536 --local 128 forces=zeros:196608 atoms=random:196608 neighbours=random:4194304 n=65536 count=64 cutoff=0.5
// Forces between atoms in double precision, from a list of neighbours.
extern "C" __global__ void lennard_jones(double* forces, const double* atoms, const unsigned* neighbours, int n,
                                         int count, double cutoff) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double3* positions = reinterpret_cast<const double3*>(atoms);
  const double3 me = positions[i];
  double3 force = make_double3(0, 0, 0);
  for (int k = 0; k < count; ++k) {
    const double3 other = positions[neighbours[k * n + i] % n];
    const double dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z;
    const double r2 = dx * dx + dy * dy + dz * dz + 0.25;
    if (r2 >= cutoff + 0.25) continue;
    const double inverse = 1.0 / r2, sixth = inverse * inverse * inverse, push = inverse * sixth * (2 * sixth - 1);
    force.x += dx * push;
    force.y += dy * push;
    force.z += dz * push;
  }
  reinterpret_cast<double3*>(forces)[i] = force;
}
