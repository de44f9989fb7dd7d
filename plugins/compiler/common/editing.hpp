// Small changes to IR that many passes make.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace tenon::compiler {

/// Inlines all calls of a function that can always be inlined, which are in one caller, and erases it.
void absorb(llvm::ArrayRef<llvm::CallInst*> calls);

/// `latch` closes a loop, of whose body LLVM's unrollers are to make that many copies.
void set_unrolling(llvm::Instruction& latch, unsigned times);

/// A list that stays valid while the function is edited.
template <class Kind = llvm::Instruction>
std::vector<Kind*> collect(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  }
  return found;
}

inline void replace(llvm::Instruction& old, llvm::Value* with) {
  old.replaceAllUsesWith(with);
  old.eraseFromParent();
}

}  // namespace tenon::compiler
