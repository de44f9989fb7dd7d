// Kernel signatures, from the driver's argument info. That gives a typedef or a struct only by name, so the driver's
// own compiler is asked what such types are: another compiler could take another branch of an #if.
#pragma once

#include <tenon/sdk/artifact.hpp>
#include <vector>

#include "compiler.hpp"

namespace tenon::opencl {

/// A kernel's refusal.
inline constexpr const char* undescribed = "the OpenCL driver does not describe its parameters";

/// `program` is what `compiler` has built.
std::vector<sdk::Signature> read_signatures(const Compiler& compiler, cl_program program);

}  // namespace tenon::opencl
