#pragma once

#include <tenon/sdk/source.hpp>

#include "common/program.hpp"

namespace tenon::compiler {

/// Inlines everything into the kernels, and completes their signatures from what they then reach: a refusal for what
/// the target cannot run, and whether they are ungrouped. Refused kernels leave the module.
void flatten(Program& program, const sdk::Source& source, tenon_target target);

}  // namespace tenon::compiler
