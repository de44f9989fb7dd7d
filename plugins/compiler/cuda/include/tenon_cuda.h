// What every CUDA C++ source sees without an include.
//
// A source may define any ordinary name as a macro, so all names that are private to these headers are reserved ones.
#pragma once

#include <tenon_cuda/language.h>
// These need the keywords.
#include <tenon_cuda/atomics.h>
#include <tenon_cuda/bits.h>
#include <tenon_cuda/math.h>
#include <tenon_cuda/memory.h>
#include <tenon_cuda/threads.h>
#include <tenon_cuda/vectors.h>
#include <tenon_cuda/warps.h>

// Few sources use these, so they are parsed only for one that does not compile without them.
#ifdef __TENON_WHOLE_LIBRARY__
#include <tenon_cuda/packed_integers.h>
#include <tenon_cuda/rare_math.h>
#include <tenon_cuda/refused.h>
#include <tenon_cuda/rounding.h>
#include <tenon_cuda/warp_collectives.h>
// This needs all the math functions.
#include <tenon_promotions.h>
#endif

#ifdef __TENON_DEFAULT_DEVICE__
#pragma clang force_cuda_host_device begin
#endif
