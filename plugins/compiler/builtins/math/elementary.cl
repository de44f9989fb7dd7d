// What takes about one instruction, and the helpers that every other file uses.

#define INSTRUCTIONS(n, T)                                                                          \
  TINY BUILTIN T##n fabs(T##n x) { return __builtin_elementwise_abs(x); }                           \
  TINY BUILTIN T##n rint(T##n x) { return __builtin_elementwise_rint(x); }                          \
  TINY BUILTIN T##n trunc(T##n x) { return __builtin_elementwise_trunc(x); }                        \
  TINY BUILTIN T##n sqrt(T##n x) { return __builtin_elementwise_sqrt(x); }                          \
  TINY BUILTIN T##n copysign(T##n x, T##n y) { return __builtin_elementwise_copysign(x, y); }       \
  TINY BUILTIN T##n fma(T##n x, T##n y, T##n z) { return __builtin_elementwise_fma(x, y, z); }
EACH_SIZE(INSTRUCTIONS, real)

// A choice between two values that are both computed, which leaves no branch for the vectorizer to mask.
TINY HELPER real choose(bool condition, real yes, real no) { return condition ? yes : no; }

// The same between two long computations. On a GPU, a warp whose threads agree skips one of them.
#define EITHER(condition, yes, no) (__tenon_is_ptx() ? ((condition) ? (yes) : (no)) : choose(condition, yes, no))

// Both keep a NaN in x, unlike fmin and fmax.
TINY HELPER real at_most(real x, real bound) { return choose(x > bound, bound, x); }
TINY HELPER real at_least(real x, real bound) { return choose(x < bound, bound, x); }

TINY HELPER bool has_sign_bit(real x) { return bits_of(x) >> (8 * sizeof x - 1); }
TINY HELPER real negate_if(bool condition, real x) {
  return from_bits(bits_of(x) ^ (real_bits)condition << (8 * sizeof x - 1));
}

// Within 1 ulp, for a normal x. A subnormal result may be zero.
HELPER real reciprocal(real x) {
#if SINGLE
  if (__tenon_is_ptx()) return __nvvm_rcp_approx_ftz_f(x);
#endif
  return 1 / x;
}

// As good as x / y, for a finite x and a y whose reciprocal is normal.
HELPER real ratio(real x, real y) {
  if (!SINGLE || !__tenon_is_ptx()) return x / y;
  const real inverse = reciprocal(y);
  const real rough = x * inverse;
  return fma(fma(-rough, y, x), inverse, rough);
}

// Within 1 ulp, which sqrt need not be, for a normal x or zero.
HELPER real close_root(real x) {
#if SINGLE
  if (__tenon_is_ptx()) {
    const float inverse = __nvvm_rsqrt_approx_ftz_f(__builtin_fmaxf(x, FLT_MIN));
    const float rough = x * inverse;
    return fma(fma(-rough, rough, x), HALF * inverse, rough);
  }
#endif
  return sqrt(x);
}

UNARY(rsqrt) { return __tenon_is_ptx() ? PICK(__nvvm_rsqrt_approx_f, __nvvm_rsqrt_approx_d)(x) : 1 / sqrt(x); }

// The largest number below one half cannot carry a smaller fraction over.
UNARY(round) { return trunc(x + copysign(PICK(0x1.fffffep-2f, 0x1.fffffffffffffp-2), x)); }

BINARY(fdim, real) { return choose(x <= y, (real)0, x - y); }

// A NaN gives the lower bound.
#define CLAMP(n, T) \
  BUILTIN T##n clamp(T##n x, T##n low, T##n high) { return fmin(fmax(x, low), high); }
EACH_SIZE(CLAMP, real)

#define BETWEEN_SCALARS(n, T) \
  BUILTIN T##n clamp(T##n x, T low, T high) { return clamp(x, (T##n)low, (T##n)high); } \
  BUILTIN T##n smoothstep(T low, T high, T##n x) { return smoothstep((T##n)low, (T##n)high, x); }
EACH_VECTOR(BETWEEN_SCALARS, real)
