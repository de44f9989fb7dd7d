// run: --global 65536 --local 128 forces=zeros:196608 atoms=random:196608 neighbours=random:4194304 n=65536 count=64 cutoff=0.5
// Forces between atoms in double precision, from a list of neighbours.
__kernel void lennard_jones(__global double* forces, __global const double* atoms, __global const uint* neighbours,
                            int n, int count, double cutoff) {
  int i = get_global_id(0);
  double3 me = vload3(i, atoms), force = 0.0;
  for (int k = 0; k < count; ++k) {
    double3 d = me - vload3(neighbours[k * n + i] % n, atoms);
    double r2 = dot(d, d) + 0.25;
    if (r2 < cutoff + 0.25) {
      double inverse = 1.0 / r2, sixth = inverse * inverse * inverse;
      force += d * (inverse * sixth * (2.0 * sixth - 1.0));
    }
  }
  vstore3(force, i, forces);
}
