// Atomics on 32 and 64 bits. They order nothing but themselves, as OpenCL 1.2 says.

#define ATOMIC(name, builtin, T, space) \
  BUILTIN T name(volatile space T* p, T value) { return builtin(p, value, __ATOMIC_RELAXED); }

#define ATOMICS(prefix, T, space)                                                               \
  ATOMIC(prefix##add, __atomic_fetch_add, T, space)                                             \
  ATOMIC(prefix##sub, __atomic_fetch_sub, T, space)                                             \
  ATOMIC(prefix##min, __atomic_fetch_min, T, space)                                             \
  ATOMIC(prefix##max, __atomic_fetch_max, T, space)                                             \
  ATOMIC(prefix##and, __atomic_fetch_and, T, space)                                             \
  ATOMIC(prefix##or, __atomic_fetch_or, T, space)                                               \
  ATOMIC(prefix##xor, __atomic_fetch_xor, T, space)                                             \
  ATOMIC(prefix##xchg, __atomic_exchange_n, T, space)                                           \
  BUILTIN T prefix##inc(volatile space T* p) { return prefix##add(p, (T)1); }                   \
  BUILTIN T prefix##dec(volatile space T* p) { return prefix##add(p, (T)(-1)); }                \
  BUILTIN T prefix##cmpxchg(volatile space T* p, T expected, T value) {                         \
    __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected;                                                                            \
  }

#define ATOMICS_IN(space)        \
  ATOMICS(atomic_, int, space)   \
  ATOMICS(atomic_, uint, space)  \
  ATOMICS(atom_, int, space)     \
  ATOMICS(atom_, uint, space)    \
  ATOMICS(atom_, long, space)    \
  ATOMICS(atom_, ulong, space)

ATOMICS_IN(__global)
ATOMICS_IN(__local)
