#pragma once

#include <llvm/IR/LLVMContext.h>

#include <tenon/sdk/source.hpp>

#include "common/program.hpp"

namespace tenon::compiler {

/// Clang's unoptimized IR, with the signatures, warnings and dependencies. Throws TENON_COMPILATION with Clang's
/// diagnostics.
Program run_frontend(llvm::LLVMContext& context, const sdk::Source& source, const sdk::Target& target);

}  // namespace tenon::compiler
