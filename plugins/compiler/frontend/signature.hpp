#pragma once

#include <llvm/ADT/Twine.h>

#include <string>
#include <tenon/sdk/artifact.hpp>

namespace clang {
class Decl;
class FunctionDecl;
}  // namespace clang

namespace tenon::compiler {

/// "file:line: error: reason"
std::string error_at(const clang::Decl& declaration, const llvm::Twine& reason);

/// A kernel's name and parameters, with typedefs resolved and the layout of its source language.
sdk::Signature describe_kernel(const clang::FunctionDecl& kernel);

}  // namespace tenon::compiler
