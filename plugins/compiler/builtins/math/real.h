// The math functions are written once for a type `real`, and read once as float (SINGLE is 1) and once as double.
//
// The common ones have no branch and no table, so they vectorize across work-items as they are. All keep subnormals.
// The polynomials are minimax fits of the function's relative error.
#undef real
#undef real_bits
#undef real_pair
#undef PICK
#if SINGLE
#define real float
#define real_bits uint
#define real_pair float2
#define PICK(for_float, for_double) (for_float)
#else
#define real double
#define real_bits ulong
#define real_pair double2
#define PICK(for_float, for_double) (for_double)
#endif

#ifndef DIGITS
#define DIGITS PICK(24, 53)
#define MAX_EXPONENT PICK(127, 1023)
#define SMALLEST_NORMAL PICK(FLT_MIN, DBL_MIN)
#define TWO_TO_DIGITS PICK(0x1p24f, 0x1p53)
// Adding this to a far smaller number rounds that to an integer, which the low bits of the sum then hold.
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)
#define HALF ((real)0.5)
#define INFINITE ((real)INFINITY)
#define UNDEFINED ((real)NAN)

// Constants in two parts: the nearest number, and what it lacks.
#define PI PICK(M_PI_F, M_PI)
#define PI_REST PICK(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define LN2 PICK(M_LN2_F, M_LN2)
#define LN2_REST PICK(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define LOG2E PICK(M_LOG2E_F, M_LOG2E)
#define LOG2E_REST PICK(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56)

#define bits_of(x) __builtin_astype(x, real_bits)
#define from_bits(bits) __builtin_astype((real_bits)(bits), real)

// Functions of `real x`, or of `real x` and `y`, in all widths. The body follows.
#define UNARY(name)        \
  WIDEN1(real, name, real) \
  BUILTIN real name(real x)
#define BINARY(name, Y)       \
  WIDEN2(real, name, real, Y) \
  BUILTIN real name(real x, Y y)

// Coefficients come lowest first. A processor would wait on one long chain of steps, so there a high degree takes two
// chains in x^2. The last step, which decides the rounding, is always the same.
#define POLYNOMIAL(x, ...)                                                                   \
  ({                                                                                         \
    const real terms[] = {__VA_ARGS__};                                                      \
    const int degree = sizeof terms / sizeof terms[0] - 1;                                   \
    real sum = terms[degree];                                                                \
    if (degree < 8 || __tenon_is_ptx()) {                                                    \
      UNROLLED for (int i = degree - 1; i >= 1; --i) sum = fma(sum, x, terms[i]);            \
    } else {                                                                                 \
      real chains[2];                                                                        \
      UNROLLED for (int i = degree; i >= 1; --i) {                                           \
        chains[i % 2] = i + 2 > degree ? terms[i] : fma(chains[i % 2], (x) * (x), terms[i]); \
      }                                                                                      \
      sum = fma(chains[0], x, chains[1]);                                                    \
    }                                                                                        \
    fma(sum, x, terms[0]);                                                                   \
  })
#endif
