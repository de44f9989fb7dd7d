// What a source sees under nvcc without asking, through the host's headers. Only a source that does not compile without
// this gets it, since one that was written for NVRTC may define these names itself.
#pragma once

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
template <class, int = 1, int = 0>
struct __attribute__((__unavailable__("texture references are not supported"))) texture {};
#endif
