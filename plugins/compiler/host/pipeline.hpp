#pragma once

#include <string>
#include <tenon/sdk/source.hpp>

#include "common/program.hpp"

namespace tenon::compiler::host {

/// A shared object that exports one kernel of a flattened program as a tenon_host_kernel.
std::string generate(Program& program, const sdk::Signature& signature, const sdk::Source& source,
                     const sdk::Target& target);

/// The shared object of a flattened program's variables, or nothing if it has none.
std::string generate_variables(Program& program, const sdk::Target& target);

}  // namespace tenon::compiler::host
