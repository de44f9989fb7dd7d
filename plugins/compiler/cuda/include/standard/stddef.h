#pragma once

// The toolkit's own library defines some of the standard macros again, in other words.
#pragma nv_diag_suppress 47

#ifndef offsetof
#ifdef __clang__
#define offsetof(T, member) __builtin_offsetof(T, member)
#else
#define offsetof(T, member) ((size_t)__INTADDR__(&((T*)0)->member))
#endif
#endif

// NVRTC reads these headers in the source's own standard, which may be C++11.
#if __cplusplus >= 201402L
#define __TENON_SINCE_14(...) __VA_ARGS__
#else
#define __TENON_SINCE_14(...)
#endif

namespace std {
using ::ptrdiff_t;
using ::size_t;
typedef decltype(nullptr) nullptr_t;
}  // namespace std
