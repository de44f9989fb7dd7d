#pragma once

#include <llvm/IR/Module.h>
#include <tenon/sdk/abi.h>

namespace tenon::compiler {

/// Defines the built-in functions that the module uses: Tenon's own where it has one, else libclc's.
void link_builtins(llvm::Module& module, tenon_target target);

}  // namespace tenon::compiler
