#pragma once

#include <string>
#include <tenon/sdk/source.hpp>
#include <vector>

namespace tenon::compiler {

/// The arguments of `clang -cc1`, but for the input file.
std::vector<std::string> clang_options(const sdk::Source& source, const sdk::Target& target);

}  // namespace tenon::compiler
