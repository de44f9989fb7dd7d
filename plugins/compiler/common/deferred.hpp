// A built-in with a rare path, such as the reduction of an angle, stays a call through the first optimizations. As a
// call it can be shared, hoisted and unrolled around, which its branches would prevent.
#pragma once

#include <llvm/IR/Instructions.h>

namespace tenon::compiler {

/// Keeps the function from being inlined, if it is one of those.
void defer_if_it_has_a_rare_path(llvm::Function& function);
bool is_deferred_call(const llvm::Instruction& instruction);

enum class Deferred : std::uint8_t { all, with_constant_arguments };
/// Tells whether there were any.
bool inline_deferred(llvm::Function& caller, Deferred which = Deferred::all);

}  // namespace tenon::compiler
