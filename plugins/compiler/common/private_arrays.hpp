#pragma once

#include <llvm/IR/Function.h>

namespace tenon::compiler {

/// What an access gains, or loses, by choosing among so many registers. None are needed for a constant index.
using SelectionGain = llvm::function_ref<double(const llvm::Instruction& access, double selections)>;

/// Tells whether there were any, in which case it has left variables for LLVM to remove.
bool select_from_private_arrays(llvm::Function& function, SelectionGain gain_of);

}  // namespace tenon::compiler
