#pragma once

#include <tenon/sdk/artifact.hpp>

namespace clang {
class FunctionDecl;
}

namespace tenon::compiler {

/// A kernel's name and parameters, with typedefs resolved and the layout of its source language.
sdk::Signature describe_kernel(const clang::FunctionDecl& kernel);

}  // namespace tenon::compiler
