#pragma once

#include <llvm/IR/Module.h>

namespace tenon::compiler {

/// Makes CUDA's `threadIdx` and its like constants in the address space of private memory.
void make_grid_variables_generic(llvm::Module& module);

/// Replaces them in a flat kernel, whose constants no longer refer to variables.
void lower_grid_variables(llvm::Function& kernel);

}  // namespace tenon::compiler
