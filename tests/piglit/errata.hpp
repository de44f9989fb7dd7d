// Expected values in piglit that the OpenCL 1.2 specification contradicts.
#pragma once

#include <cmath>
#include <map>
#include <string>

namespace tenon::piglit {

/// Only this one difference is excused. The file's other values must be right.
struct Erratum {
  long double expected;
  long double right;
  std::string reason;
};

/// By the name of the file.
inline const std::map<std::string, Erratum> errata{
    {"amdgcn-f32-inline-immediates.cl",
     {0, 0x1p-143L, "-cl-denorms-are-zero permits flushing, but does not demand it (section 5.6.4.2)"}},
    {"builtin-float-copysign-1.0.generated.cl", {NAN, 4, "copysign(-4, NaN) has the magnitude 4 (section 6.12.2)"}},
    {"builtin-float-fmod-1.0.generated.cl", {NAN, 3, "fmod(3, inf) is 3 (section 7.5, by C99 F.9.7.1)"}},
    {"builtin-float-lgamma-1.0.generated.cl", {NAN, INFINITY, "lgamma(0) is inf (section 7.5, by C99 F.9.5.3)"}},
    {"builtin-float-lgamma_r-1.0.generated.cl", {NAN, INFINITY, "lgamma(0) is inf (section 7.5, by C99 F.9.5.3)"}},
    {"builtin-float-pow-1.0.generated.cl", {INFINITY, 0, "pow(2147483647, -inf) is 0 (section 7.5, by C99 F.9.4.4)"}},
    {"builtin-float-tgamma-1.0.generated.cl", {NAN, INFINITY, "tgamma(0) is inf (section 7.5, by C99 F.9.5.4)"}},
    {"fdiv-modifiers-f32.cl", {NAN, INFINITY, "4 / 0 is inf (section 7.2, by IEEE 754)"}},
    {"fdiv-modifiers-f64.cl", {NAN, INFINITY, "4 / 0 is inf (section 7.2, by IEEE 754)"}}};

}  // namespace tenon::piglit
