// The names and types of CUDA C++ parameters.
#pragma once

#include <string>
#include <tenon/sdk/artifact.hpp>
#include <vector>

namespace tenon::cuda {

/// The kernels in the PTX of a debug build. Their parameters have sizes but no offsets.
std::vector<sdk::Signature> read_signatures(const std::string& ptx);

}  // namespace tenon::cuda
