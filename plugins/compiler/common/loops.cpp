#include "common/loops.hpp"

#include <llvm/IR/Instructions.h>

namespace tenon::compiler {
using namespace llvm;

unsigned size_of(const Loop& loop) {
  unsigned size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

bool flows_into(const Instruction& value, const Loop& loop, function_ref<bool(const Use&)> is_wanted) {
  SmallPtrSet<const Instruction*, 16> seen{&value};
  for (SmallVector<const Instruction*> pending{&value}; !pending.empty();) {
    for (const Use& use : pending.pop_back_val()->uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (!loop.contains(user)) continue;
      if (is_wanted(use)) return true;
      if (!user->mayReadOrWriteMemory() && seen.insert(user).second) pending.push_back(user);
    }
  }
  return false;
}

bool decides_exit(const Instruction& value, const Loop& loop) {
  return flows_into(value, loop, [&](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    return user->isTerminator() && loop.isLoopExiting(user->getParent());
  });
}

bool sees_others(const Instruction& access) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access)) {
    return !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) ||
           update->getValOperand() == Constant::getNullValue(update->getType());
  }
  return (access.isAtomic() || access.isVolatile()) && isa<LoadInst, AtomicCmpXchgInst>(access);
}

}  // namespace tenon::compiler
