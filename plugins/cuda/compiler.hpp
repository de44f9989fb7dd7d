// From each language to a cubin, through the host's cache.
#pragma once

#include <tenon/sdk/artifact.hpp>

#include "context.hpp"

namespace tenon::cuda {

/// A cubin from PTX, with the options of the source that it came from.
std::string assemble(const Context& context, const std::string& text, const sdk::Source& origin, tenon_stop stop);

/// For OpenCL C the result's kernels are complete. For CUDA C++ they have names and types but no slots, and for PTX
/// and cubins there are none.
sdk::Artifact compile_to_cubin(const Context& context, const sdk::Source& source, tenon_stop stop);

}  // namespace tenon::cuda
