#pragma once

#include <llvm/IR/Function.h>
#include <tenon/sdk/abi.h>

#include <string>

namespace tenon::compiler {

/// "file:line: error: reason" for the first thing in a flat kernel that the target cannot run, or nothing.
std::string find_refusal(llvm::Function& kernel, tenon_target target);

}  // namespace tenon::compiler
