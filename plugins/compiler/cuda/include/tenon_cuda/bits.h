// Integer intrinsics, and reinterpretation of bits.
#pragma once

#define __TENON_REINTERPRET(name, To, From) \
  __TENON_INLINE To name(From __x) { return __builtin_bit_cast(To, __x); }
__TENON_REINTERPRET(__float_as_int, int, float)
__TENON_REINTERPRET(__float_as_uint, unsigned, float)
__TENON_REINTERPRET(__int_as_float, float, int)
__TENON_REINTERPRET(__uint_as_float, float, unsigned)
__TENON_REINTERPRET(__double_as_longlong, long long, double)
__TENON_REINTERPRET(__longlong_as_double, double, long long)

__TENON_INLINE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__TENON_INLINE int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__TENON_INLINE int __clz(int __x) { return __builtin_clzg((unsigned)__x, 32); }
__TENON_INLINE int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__TENON_INLINE int __ffs(int __x) { return __builtin_ffs(__x); }
__TENON_INLINE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__TENON_INLINE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__TENON_INLINE unsigned long long __brevll(unsigned long long __x) { return __builtin_bitreverse64(__x); }

__TENON_INLINE unsigned short __nv_bswap16(unsigned short __x) { return __builtin_bswap16(__x); }
__TENON_INLINE unsigned __nv_bswap32(unsigned __x) { return __builtin_bswap32(__x); }
__TENON_INLINE unsigned long long __nv_bswap64(unsigned long long __x) { return __builtin_bswap64(__x); }

__TENON_INLINE int __mulhi(int __x, int __y) { return (long)__x * __y >> 32; }
__TENON_INLINE unsigned __umulhi(unsigned __x, unsigned __y) { return (unsigned long)__x * __y >> 32; }

__TENON_INLINE long long __mul64hi(long long __x, long long __y) { return (__int128)__x * __y >> 64; }
__TENON_INLINE unsigned long long __umul64hi(unsigned long long __x, unsigned long long __y) {
  return (unsigned __int128)__x * __y >> 64;
}
__TENON_INLINE int __mul24(int __x, int __y) {
  return (long)((int)((unsigned)__x << 8) >> 8) * ((int)((unsigned)__y << 8) >> 8);
}
__TENON_INLINE unsigned __umul24(unsigned __x, unsigned __y) { return (__x & 0xffffff) * (__y & 0xffffff); }

__TENON_INLINE int __hadd(int __x, int __y) { return ((long)__x + __y) >> 1; }
__TENON_INLINE int __rhadd(int __x, int __y) { return ((long)__x + __y + 1) >> 1; }
__TENON_INLINE unsigned __uhadd(unsigned __x, unsigned __y) { return ((long)__x + __y) >> 1; }
__TENON_INLINE unsigned __urhadd(unsigned __x, unsigned __y) { return ((long)__x + __y + 1) >> 1; }
__TENON_INLINE unsigned __sad(int __x, int __y, unsigned __z) { return __builtin_labs((long)__x - __y) + __z; }
__TENON_INLINE unsigned __usad(unsigned __x, unsigned __y, unsigned __z) {
  return __builtin_labs((long)__x - __y) + __z;
}

__TENON_INLINE unsigned long __tenon_join(unsigned __low, unsigned __high) {
  return (unsigned long)__high << 32 | __low;
}
__TENON_INLINE int __double2loint(double __x) { return __double_as_longlong(__x); }
__TENON_INLINE int __double2hiint(double __x) { return __double_as_longlong(__x) >> 32; }
__TENON_INLINE double __hiloint2double(int __high, int __low) {
  return __longlong_as_double(__tenon_join(__low, __high));
}

__TENON_INLINE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __by) {
  return __tenon_join(__low, __high) << (__by < 32 ? __by : 32) >> 32;
}
__TENON_INLINE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __by) {
  return __tenon_join(__low, __high) >> (__by < 32 ? __by : 32);
}
__TENON_INLINE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __by) {
  return __funnelshift_lc(__low, __high, __by % 32);
}
__TENON_INLINE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __by) {
  return __funnelshift_rc(__low, __high, __by % 32);
}

__TENON_INLINE unsigned __byte_perm(unsigned __low, unsigned __high, unsigned __selectors) {
  unsigned __result = 0;
  for (int __i = 0; __i < 4; ++__i) {
    __result |= (__tenon_join(__low, __high) >> (__selectors >> 4 * __i & 7) * 8 & 0xff) << 8 * __i;
  }
  return __result;
}

__TENON_INLINE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  if (__offset == 0) return __mask >> __base & 1 ? __base : ~0u;
  const int __step = __offset > 0 ? 1 : -1;
  for (unsigned __bit = __base; __bit < 32; __bit += __step) {
    if (__mask >> __bit & 1 && (__offset -= __step) == 0) return __bit;
  }
  return ~0u;
}
