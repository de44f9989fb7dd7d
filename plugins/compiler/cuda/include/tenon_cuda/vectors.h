// The vector types and dim3.
#pragma once

#define __TENON_VECTOR4(name, T, alignment) \
  struct __align__(alignment) name {        \
    T x, y, z, w;                           \
  };                                        \
  constexpr name make_##name(T __x, T __y, T __z, T __w) { return {__x, __y, __z, __w}; }

#define __TENON_VECTORS(name, T)                                                    \
  struct name##1 { T x; };                                                          \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                              \
  struct name##3 { T x, y, z; };                                                    \
  constexpr name##1 make_##name##1(T __x) { return {__x}; }                         \
  constexpr name##2 make_##name##2(T __x, T __y) { return {__x, __y}; }             \
  constexpr name##3 make_##name##3(T __x, T __y, T __z) { return {__x, __y, __z}; } \
  __TENON_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

__TENON_VECTORS(char, signed char)
__TENON_VECTORS(uchar, unsigned char)
__TENON_VECTORS(short, short)
__TENON_VECTORS(ushort, unsigned short)
__TENON_VECTORS(int, int)
__TENON_VECTORS(uint, unsigned)
__TENON_VECTORS(long, long)
__TENON_VECTORS(ulong, unsigned long)
__TENON_VECTORS(longlong, long long)
__TENON_VECTORS(ulonglong, unsigned long long)
__TENON_VECTORS(float, float)
__TENON_VECTORS(double, double)

#define __TENON_ALIGNED_VECTORS(name, T) __TENON_VECTOR4(name##4_16a, T, 16) __TENON_VECTOR4(name##4_32a, T, 32)
__TENON_ALIGNED_VECTORS(long, long)
__TENON_ALIGNED_VECTORS(ulong, unsigned long)
__TENON_ALIGNED_VECTORS(longlong, long long)
__TENON_ALIGNED_VECTORS(ulonglong, unsigned long long)
__TENON_ALIGNED_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
  constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
