#pragma once

#include <llvm/IR/Module.h>
#include <tenon/sdk/abi.h>

namespace tenon::compiler {

/// Turns each call of `printf` in a flattened module into one of the C library's, or of the CUDA driver's `vprintf`.
void lower_printf(llvm::Module& module, tenon_target target);

}  // namespace tenon::compiler
