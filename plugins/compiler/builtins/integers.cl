// Integer functions that libclc lacks, and forms that the vectorizer and a GPU's multiplier can see through.

#define INTEGER_FUNCTIONS_OF_SIZE(n, T)                                     \
  BUILTIN T##n mad_hi(T##n a, T##n b, T##n c) { return mul_hi(a, b) + c; }  \
  BUILTIN T##n clamp(T##n x, T##n low, T##n high) { return min(max(x, low), high); }
#define INTEGER_FUNCTIONS(T) EACH_SIZE(INTEGER_FUNCTIONS_OF_SIZE, T)
EACH_INTEGER(INTEGER_FUNCTIONS)

// In libclc these two overflow on the way, and the optimizer takes that for impossible.
#define MAGNITUDE(n, T) \
  BUILTIN u##T##n abs(T##n x) { return as_u##T##n(__builtin_elementwise_abs(x)); }
EACH_SIZE(MAGNITUDE, int)
EACH_SIZE(MAGNITUDE, long)
WIDEN3(int, mad_sat)
BUILTIN int mad_sat(int a, int b, int c) { return clamp((long)a * b + c, (long)INT_MIN, (long)INT_MAX); }

// Beyond 24 bits the result is ours to define. A plain product keeps the stride of an index visible.
#define PRODUCTS_OF_24_BITS(n, T)                                                            \
  BUILTIN T##n mul24(T##n a, T##n b) { return as_##T##n(as_uint##n(a) * as_uint##n(b)); }    \
  BUILTIN T##n mad24(T##n a, T##n b, T##n c) { return as_##T##n(as_uint##n(mul24(a, b)) + as_uint##n(c)); }
EACH_SIZE(PRODUCTS_OF_24_BITS, int)
EACH_SIZE(PRODUCTS_OF_24_BITS, uint)

// A GPU has an instruction for it.
#define ABSOLUTE_DIFFERENCE(T, U, on_ptx) \
  WIDEN2(U, abs_diff, T, T)               \
  BUILTIN U abs_diff(T a, T b) { return __tenon_is_ptx() ? on_ptx(a, b, 0) : (U)max(a, b) - (U)min(a, b); }
ABSOLUTE_DIFFERENCE(char, uchar, __nvvm_sad_i)
ABSOLUTE_DIFFERENCE(uchar, uchar, __nvvm_sad_ui)
ABSOLUTE_DIFFERENCE(short, ushort, __nvvm_sad_i)
ABSOLUTE_DIFFERENCE(ushort, ushort, __nvvm_sad_ui)
ABSOLUTE_DIFFERENCE(int, uint, __nvvm_sad_i)
ABSOLUTE_DIFFERENCE(uint, uint, __nvvm_sad_ui)

// Vector units multiply only 32 bits by 32.
WIDEN2(ulong, mul_hi, ulong, ulong)
BUILTIN ulong mul_hi(ulong a, ulong b) {
  if (__tenon_is_ptx()) return (unsigned __int128)a * b >> 64;
  const ulong first = (a >> 32) * (uint)b + ((ulong)(uint)a * (uint)b >> 32);
  const ulong second = (uint)a * (b >> 32) + (uint)first;
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

WIDEN2(long, mul_hi, long, long)
BUILTIN long mul_hi(long a, long b) { return mul_hi((ulong)a, (ulong)b) - (a < 0 ? b : 0) - (b < 0 ? a : 0); }

WIDEN3(long, mad_sat)
BUILTIN long mad_sat(long a, long b, long c) {
  const ulong low = (ulong)a * b + c;
  const long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
  return high == (long)low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
}
