// Macros that define a built-in for many types at once.
#pragma once

#define BUILTIN __attribute__((overloadable))

// Calls `F(width, low half, high half, ...)`.
#define EACH_WIDTH(F, ...)  \
  F(2, s0, s1, __VA_ARGS__) \
  F(3, s01, s2, __VA_ARGS__) F(4, lo, hi, __VA_ARGS__) F(8, lo, hi, __VA_ARGS__) F(16, lo, hi, __VA_ARGS__)
// Calls `F(width, ...)`, with an empty width for the scalar.
#define EACH_VECTOR(F, ...) F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define EACH_SIZE(F, ...) F(, __VA_ARGS__) EACH_VECTOR(F, __VA_ARGS__)
#define EACH_INTEGER(F) F(char) F(uchar) F(short) F(ushort) F(int) F(uint) F(long) F(ulong)
#define EACH_WRITABLE_SPACE(F, ...) F(__global, __VA_ARGS__) F(__local, __VA_ARGS__) F(__private, __VA_ARGS__)

// The vector overloads of a scalar function with one or two parameters.
#define HALVES1(n, l, h, R, name, A) \
  BUILTIN R##n name(A##n x) { return (R##n)(name(x.l), name(x.h)); }
#define HALVES2(n, l, h, R, name, A, B) \
  BUILTIN R##n name(A##n x, B##n y) { return (R##n)(name(x.l, y.l), name(x.h, y.h)); }
#define WIDEN1(R, name, A) EACH_WIDTH(HALVES1, R, name, A)
#define WIDEN2(R, name, A, B) EACH_WIDTH(HALVES2, R, name, A, B)

// A function of `float x`, in all widths. The body follows.
#define FLOAT_FUNCTION(name) \
  WIDEN1(float, name, float) \
  BUILTIN float name(float x)

// Coefficients come lowest first.
#define HORNER2(x, a, b) fma(x, b, a)
#define HORNER3(x, a, ...) fma(x, HORNER2(x, __VA_ARGS__), a)
#define HORNER4(x, a, ...) fma(x, HORNER3(x, __VA_ARGS__), a)
#define HORNER5(x, a, ...) fma(x, HORNER4(x, __VA_ARGS__), a)
#define HORNER6(x, a, ...) fma(x, HORNER5(x, __VA_ARGS__), a)
#define HORNER7(x, a, ...) fma(x, HORNER6(x, __VA_ARGS__), a)
#define HORNER8(x, a, ...) fma(x, HORNER7(x, __VA_ARGS__), a)
#define HORNER9(x, a, ...) fma(x, HORNER8(x, __VA_ARGS__), a)
#define HORNER10(x, a, ...) fma(x, HORNER9(x, __VA_ARGS__), a)

// A choice between two values that are both computed, which leaves no branch for the vectorizer to mask.
static BUILTIN float choose(bool condition, float yes, float no) { return condition ? yes : no; }
static BUILTIN int choose(bool condition, int yes, int no) { return condition ? yes : no; }

// Adding this to a float below 2^22 rounds it to an integer, which its low bits then hold.
#define ROUNDER 0x1.8p23f
