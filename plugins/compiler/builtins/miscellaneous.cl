// Overloads that libclc lacks, and forms that the vectorizer can see through.

#define INTEGER_FUNCTIONS_OF_SIZE(n, T)                                                    \
  BUILTIN T##n mad_hi(T##n a, T##n b, T##n c) { return mul_hi(a, b) + c; }                 \
  BUILTIN T##n clamp(T##n x, T##n low, T##n high) { return min(max(x, low), high); }
#define INTEGER_FUNCTIONS(T) EACH_SIZE(INTEGER_FUNCTIONS_OF_SIZE, T)
EACH_INTEGER(INTEGER_FUNCTIONS)

#define SMOOTHSTEP(n, T) \
  BUILTIN T##n smoothstep(T low, T high, T##n x) { return smoothstep((T##n)low, (T##n)high, x); }
EACH_VECTOR(SMOOTHSTEP, double)
