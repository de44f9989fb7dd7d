// The functions are built in.
#pragma once

#include <stddef.h>

// Sources that were written on Linux expect these.
typedef unsigned short ushort;
typedef unsigned int uint;

#define RAND_MAX 0x7fffffff

namespace std {
using ::abs;
using ::free;
using ::malloc;
}  // namespace std
