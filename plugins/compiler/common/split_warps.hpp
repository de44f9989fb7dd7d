#pragma once

#include <llvm/IR/Function.h>

namespace tenon::compiler {

/// Ends the launch where the lanes of one warp operation would have to meet from both sides of a branch.
void guard_split_warps(llvm::Function& kernel);

}  // namespace tenon::compiler
