// Lengths and directions, without overflow or underflow on the way.

// A power of two that brings a vector whose squares add up to `sum` into the range where they can be added.
TINY HELPER real scale_for_squares(real sum, real when_overflown, real when_tiny) {
  return choose(sum == INFINITE, when_overflown, choose(sum < PICK(0x1p-100f, 0x1p-960), when_tiny, (real)1));
}
#define SHRINK PICK(0x1p-66f, 0x1p-514)
#define GROW PICK(0x1p100f, 0x1p600)

#define GEOMETRY(n, T)                                                                            \
  BUILTIN T length(T##n p) {                                                                      \
    const T sum = dot(p, p);                                                                      \
    const T##n scaled = p * scale_for_squares(sum, SHRINK, GROW);                                 \
    return sqrt(dot(scaled, scaled)) * scale_for_squares(sum, 1 / SHRINK, 1 / GROW);              \
  }                                                                                               \
  BUILTIN T##n normalize(T##n p) {                                                                \
    T sum = dot(p, p);                                                                            \
    if (__builtin_expect(scale_for_squares(sum, SHRINK, GROW) != 1, 0)) {                         \
      p *= scale_for_squares(sum, SHRINK, GROW);                                                  \
      if (dot(p, p) == INFINITE) p = copysign(fabs(p) == INFINITE ? (T##n)1 : (T##n)0, p);        \
      sum = at_least(dot(p, p), SMALLEST_NORMAL);                                                 \
    }                                                                                             \
    return p * rsqrt(sum);                                                                        \
  }
#define GEOMETRIES(T) GEOMETRY(2, T) GEOMETRY(3, T) GEOMETRY(4, T)
GEOMETRIES(real)
BUILTIN real normalize(real p) { return choose((p == 0) | (p != p), p, copysign((real)1, p)); }

BINARY(hypot, real) {
  return choose((fabs(x) == INFINITE) | (fabs(y) == INFINITE), INFINITE, length((real_pair)(x, y)));
}
