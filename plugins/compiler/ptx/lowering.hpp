// The passes between a flattened program and PTX. Each is described where it is defined.
#pragma once

#include <llvm/IR/Module.h>

#include <tenon/sdk/artifact.hpp>

namespace tenon::compiler::ptx {

void make_entry(llvm::Function& kernel, const sdk::Signature& signature, unsigned max_registers);
void move_constants_to_global_memory(llvm::Module& module);

}  // namespace tenon::compiler::ptx
