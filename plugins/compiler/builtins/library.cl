// The built-in functions that libclc lacks, gets wrong, or runs slowly. Each replaces libclc's of the same signature.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "overloads.h"
#include "primitives.h"

#include "atomics.cl"
#include "copies.cl"
#include "exponential.cl"
#include "half.cl"
#include "half_conversions.cl"
#include "inexact.cl"
#include "miscellaneous.cl"
#include "special.cl"
#include "trigonometric.cl"
#include "work_items.cl"
