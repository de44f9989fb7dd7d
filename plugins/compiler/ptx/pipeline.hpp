#pragma once

#include <string>
#include <tenon/sdk/source.hpp>

#include "common/program.hpp"

namespace tenon::compiler::ptx {

/// PTX for every kernel of a flattened program that was not refused.
std::string generate(Program& program, const sdk::Source& source, const sdk::Target& target);

}  // namespace tenon::compiler::ptx
