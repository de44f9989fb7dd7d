#pragma once

#include <string>
#include <tenon/sdk/source.hpp>

#include "common/program.hpp"

namespace tenon::compiler::ptx {

/// PTX for the target's kernel, or if it names none, for every kernel that was not refused.
std::string generate(Program& program, const sdk::Source& source, const sdk::Target& target);

}  // namespace tenon::compiler::ptx
