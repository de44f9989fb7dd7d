// What CUDA C++ needs of the front end beyond its options and headers.
#pragma once

#include <string>
#include <tenon/sdk/source.hpp>
#include <utility>
#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
}  // namespace clang

namespace tenon::compiler {

/// The source, followed by a use of each name expression among its entries, so that Clang instantiates them.
std::string with_name_expressions(const sdk::Source& source);

/// The kernels that those uses name, each with its expression.
std::vector<std::pair<const clang::FunctionDecl*, std::string>> named_kernels(clang::ASTContext& ast,
                                                                              const sdk::Source& source);

/// Reports an error for each function that the source defines for the host alone.
void refuse_host_code(clang::ASTContext& ast);

}  // namespace tenon::compiler
