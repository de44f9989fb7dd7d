// Rewrites the calls of CUDA C++ that inlining alone cannot remove.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace tenon::compiler {

/// Turns each call through a pointer into a choice among direct calls.
void resolve_indirect_calls(llvm::Module& module);

/// Has the kernel call functions that can be inlined, in place of recursive ones.
void remove_recursion(llvm::Function& kernel);

/// Ends the block by ending the launch.
inline void fail_with(llvm::IRBuilder<>& builder, const llvm::Twine& reason) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(module.getOrInsertFunction("__tenon_fail", builder.getVoidTy(), builder.getPtrTy()),
                     builder.CreateGlobalString(reason.str()));
  builder.CreateUnreachable();
}

}  // namespace tenon::compiler
