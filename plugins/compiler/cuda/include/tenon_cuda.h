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
// These build on the ones above.
#include <tenon_cuda/packed_integers.h>
#include <tenon_cuda/rare_math.h>
#include <tenon_cuda/refused.h>
#include <tenon_cuda/rounding.h>
#include <tenon_cuda/warp_collectives.h>
// Its namespace is in nobody's way, and here it is precompiled.
#include <cooperative_groups.h>
