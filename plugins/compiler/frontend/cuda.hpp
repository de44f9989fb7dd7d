// What CUDA C++ needs of the front end beyond its headers.
#pragma once

#include <memory>
#include <string>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/source.hpp>
#include <vector>

namespace clang {
class ASTConsumer;
class ASTContext;
class FunctionDecl;
}  // namespace clang

namespace llvm {
class Module;
}

namespace tenon::compiler {

/// The arguments of `clang -cc1` that are particular to the language.
std::vector<std::string> cuda_options(const sdk::Source& source);

/// Sets of options that bring in the built-in headers, to be tried in this order.
std::vector<std::vector<std::string>> cuda_preludes(const sdk::Source& source);

/// The source, followed by a use of each name expression among its entries, so that Clang instantiates them.
std::string with_name_expressions(const sdk::Source& source);

/// The entry whose use names this kernel, or nothing.
std::string name_expression_of(const clang::FunctionDecl& kernel, const sdk::Source& source);

/// Refuses, with advice, the names that stand for no single kernel: those of templates and of overloads.
void refuse_open_names(clang::ASTContext& ast, const sdk::Source& source, std::vector<sdk::Signature>& kernels);

/// Reports an error for each function that the source defines for the host alone, and has the parser skip its body.
std::unique_ptr<clang::ASTConsumer> make_host_code_refuser();

/// Notes that name the construct behind an error of Clang's that does not.
std::string advice_on(const std::string& log);

/// Marks the module as CUDA C++, and gives what C++ leaves undefined the results that it has on a GPU.
void adopt_gpu_behaviour(llvm::Module& module);

}  // namespace tenon::compiler
