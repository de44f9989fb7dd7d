// Rewrites the calls of CUDA C++ that inlining alone cannot remove.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "common/deferred.hpp"

namespace tenon::compiler {

inline bool is_indirect_call(const llvm::CallInst& call) {
  return !call.isInlineAsm() && call.getCalledFunction() == nullptr;
}

/// A deferred call does not count.
inline bool calls_a_definition(const llvm::CallInst& call) {
  return call.getCalledFunction() != nullptr && !call.getCalledFunction()->isDeclaration() && !is_deferred_call(call);
}

/// Whether a function is used to be called, and not for its address.
inline bool is_callee(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
  return call != nullptr && call->isCallee(&use) && call->getCalledFunction() != nullptr;
}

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
