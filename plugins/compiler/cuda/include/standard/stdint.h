// The 64-bit types are `long long`, as in the toolkit's own library under NVRTC.
#pragma once

#include <stddef.h>

#define __TENON_INTEGERS(bits, T)                                               \
  typedef signed T int##bits##_t, int_least##bits##_t, int_fast##bits##_t;      \
  typedef unsigned T uint##bits##_t, uint_least##bits##_t, uint_fast##bits##_t; \
  namespace std {                                                               \
  using ::int##bits##_t;                                                        \
  using ::int_least##bits##_t;                                                  \
  using ::int_fast##bits##_t;                                                   \
  using ::uint##bits##_t;                                                       \
  using ::uint_least##bits##_t;                                                 \
  using ::uint_fast##bits##_t;                                                  \
  }
__TENON_INTEGERS(8, char)
__TENON_INTEGERS(16, short)
__TENON_INTEGERS(32, int)
__TENON_INTEGERS(64, long long)
typedef int64_t intptr_t, intmax_t;
typedef uint64_t uintptr_t, uintmax_t;

namespace std {
using ::intmax_t;
using ::intptr_t;
using ::uintmax_t;
using ::uintptr_t;
}  // namespace std

#ifndef INT8_MAX
#define INT8_MAX 0x7f
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX 0xff
#define INT8_C(x) x
#define UINT8_C(x) x
#define INT16_MAX 0x7fff
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX 0xffff
#define INT16_C(x) x
#define UINT16_C(x) x
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 0xffffffffU
#define INT32_C(x) x
#define UINT32_C(x) x##U
#define INT64_MAX 0x7fffffffffffffffLL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 0xffffffffffffffffULL
#define INT64_C(x) x##LL
#define UINT64_C(x) x##ULL
#define INTPTR_MIN INT64_MIN
#define INTPTR_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define SIZE_MAX 0xffffffffffffffffUL
#endif
