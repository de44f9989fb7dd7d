// From each language to a cubin, through the host's cache.
#pragma once

#include <array>
#include <map>
#include <string>
#include <tenon/sdk/artifact.hpp>

#include "context.hpp"

namespace tenon::cuda {

/// Its code is a cubin. For OpenCL C the kernels are complete. For CUDA C++ they have names and types but no slots, and
/// for PTX and cubins there are none.
struct Compiled : sdk::Artifact {
  /// See chaining.hpp.
  bool waits = false;
  /// It has variants or is one, so it has no variables. See Primary::outlast_all_work.
  bool serves_as_spare = false;
  /// For OpenCL C: how many instructions of each kernel read global memory, by symbol.
  std::map<std::string, std::size_t> global_loads;
  /// For a variant whose blocks run several groups. Otherwise zeros.
  std::array<std::uint64_t, 3> blocks{};
};

Compiled compile_to_cubin(const Context& context, const sdk::Source& source, tenon_stop stop);
Compiled compile_variant(const Context& context, const sdk::Source& intermediate, const sdk::Target& target,
                         tenon_stop stop);

}  // namespace tenon::cuda
