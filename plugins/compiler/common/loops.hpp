#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace tenon::compiler {

/// Scalar evolution and all that it needs, outside a pass manager.
struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function& function)
      : no_library(llvm::Triple(function.getParent()->getTargetTriple())),
        library(no_library),
        assumptions(function),
        dominators(function),
        loops(dominators),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::TargetLibraryInfoImpl no_library;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

/// In instructions.
unsigned size_of(const llvm::Loop& loop);

/// Whether arithmetic within the loop leads from the value to such a use.
bool flows_into(const llvm::Instruction& value, const llvm::Loop& loop,
                llvm::function_ref<bool(const llvm::Use&)> is_wanted);
bool decides_exit(const llvm::Instruction& value, const llvm::Loop& loop);

/// Whether repeating the access can show what other work-items have written. Drawing a number from a counter does not
/// count.
bool sees_others(const llvm::Instruction& access);

}  // namespace tenon::compiler
