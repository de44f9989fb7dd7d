// The math functions of one precision, each file after those whose helpers it uses.
#include "real.h"

#include "elementary.cl"
#include "scaling.cl"
#include "exponential.cl"
#include "logarithmic.cl"
#include "power.cl"
#include "hyperbolic.cl"
#include "trigonometric.cl"
#include "inverse_trigonometric.cl"
#include "special.cl"
#include "remainders.cl"
#include "geometric.cl"
