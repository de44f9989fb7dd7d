// LLVM's own passes and code generators. With TENON_COMPILER_DUMP=FOLDER, each leaves its input there.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class TargetMachine;
}

namespace tenon::compiler {

/// Runs a pipeline in the syntax of `opt -passes`, with the cost model of the machine if there is one. "scalarize" is
/// the scalarizer, with loads and stores.
void run_passes(llvm::Module& module, const llvm::Twine& pipeline, llvm::TargetMachine* machine = nullptr);

std::unique_ptr<llvm::TargetMachine> make_machine(const std::string& triple, llvm::StringRef processor,
                                                  llvm::StringRef features, unsigned optimization);

/// Of instructions. LLVM's scheduler saves registers by finishing one chain of them before it starts the next.
enum class Order : std::uint8_t { scheduled, kept };

/// An object file, or PTX.
std::string emit_code(llvm::Module& module, llvm::TargetMachine& machine, Order order = Order::scheduled);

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
