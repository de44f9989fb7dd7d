#pragma once

#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/source.hpp>

namespace tenon::compiler {

/// Answers one tenon_compile_request. Throws sdk::Error.
sdk::Artifact compile(const sdk::Source& source, const sdk::Target& target);

}  // namespace tenon::compiler
