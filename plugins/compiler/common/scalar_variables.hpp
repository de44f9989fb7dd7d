#pragma once

#include <llvm/IR/Function.h>

namespace tenon::compiler {

/// For code that is still as Clang wrote it.
void clarify_scalar_variables(llvm::Function& function);

}  // namespace tenon::compiler
