// Macros that define a built-in for many types at once.
#pragma once

#define BUILTIN __attribute__((overloadable))
#define HELPER static __attribute__((overloadable))
// Inlined within the library already, which saves every kernel's build the work.
#define TINY __attribute__((always_inline))

// Calls `F(width, low half, high half, ...)`.
#define EACH_WIDTH(F, ...)  \
  F(2, s0, s1, __VA_ARGS__) \
  F(3, s01, s2, __VA_ARGS__) F(4, lo, hi, __VA_ARGS__) F(8, lo, hi, __VA_ARGS__) F(16, lo, hi, __VA_ARGS__)
// Calls `F(width, ...)`, with an empty width for the scalar.
#define EACH_VECTOR(F, ...) F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define EACH_SIZE(F, ...) F(, __VA_ARGS__) EACH_VECTOR(F, __VA_ARGS__)
#define EACH_INTEGER(F) F(char) F(uchar) F(short) F(ushort) F(int) F(uint) F(long) F(ulong)
#define EACH_ROUNDING(F, ...) \
  F(, __VA_ARGS__) F(_rte, __VA_ARGS__) F(_rtz, __VA_ARGS__) F(_rtp, __VA_ARGS__) F(_rtn, __VA_ARGS__)
#define EACH_WRITABLE_SPACE(F, ...) F(__global, __VA_ARGS__) F(__local, __VA_ARGS__) F(__private, __VA_ARGS__)

// The vector overloads of a scalar function with one, two or three parameters.
#define HALVES1(n, l, h, R, name, A) \
  BUILTIN R##n name(A##n x) { return (R##n)(name(x.l), name(x.h)); }
#define HALVES2(n, l, h, R, name, A, B) \
  BUILTIN R##n name(A##n x, B##n y) { return (R##n)(name(x.l, y.l), name(x.h, y.h)); }
#define HALVES3(n, l, h, T, name) \
  BUILTIN T##n name(T##n x, T##n y, T##n z) { return (T##n)(name(x.l, y.l, z.l), name(x.h, y.h, z.h)); }
#define WIDEN1(R, name, A) EACH_WIDTH(HALVES1, R, name, A)
#define WIDEN2(R, name, A, B) EACH_WIDTH(HALVES2, R, name, A, B)
#define WIDEN3(T, name) EACH_WIDTH(HALVES3, T, name)

#define UNROLLED _Pragma("unroll")

// All overloads of a function with a second result, from the scalar helper `name##_of`, which takes a private pointer.
// `y_of` is a macro that leaves its argument for a function of x and y, and drops it for one of x alone.
#define WITH_SECOND_RESULT(name, T, Second, y_of) EACH_SIZE(SECOND_RESULT_OF_SIZE, name, T, Second, y_of)
#define SECOND_RESULT_OF_SIZE(n, ...) EACH_WRITABLE_SPACE(SECOND_RESULT_IN, n, __VA_ARGS__)
#define SECOND_RESULT_IN(space, n, name, T, Second, y_of)                             \
  BUILTIN T##n name(T##n x y_of(, T##n y), space Second##n* pointer) {                \
    Second##n second;                                                                 \
    UNROLLED for (int i = 0; i < (n + 0 == 0 ? 1 : n + 0); ++i) {                     \
      ((T*)&x)[i] = name##_of(((T*)&x)[i] y_of(, ((T*)&y)[i]), (Second*)&second + i); \
    }                                                                                 \
    *pointer = second;                                                                \
    return x;                                                                         \
  }
#define OF_X(...)
#define OF_X_AND_Y(...) __VA_ARGS__

// A function of `float x`, in all widths. The body follows.
#define FLOAT_FUNCTION(name) \
  WIDEN1(float, name, float) \
  BUILTIN float name(float x)
