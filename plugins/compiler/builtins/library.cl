// The built-in functions that libclc lacks, gets wrong, or runs slowly. Each replaces libclc's of the same signature.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "overloads.h"
#include "primitives.h"

#define SINGLE 1
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wdouble-promotion"
#include "math/all.cl"
#pragma clang diagnostic pop
#undef SINGLE
#define SINGLE 0
#include "math/all.cl"

#include "atomics.cl"
#include "conversions.cl"
#include "copies.cl"
#include "half.cl"
#include "inexact.cl"
#include "integers.cl"
#include "work_items.cl"
