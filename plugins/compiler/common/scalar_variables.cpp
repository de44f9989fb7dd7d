// Spells out two things about a variable that LLVM forgets when it moves that to a register.
//
//   bool b;                  =>   one bit and not a byte, so that it can become a mask
//   for (...) { float a; }   =>   a = undef at the start of each iteration, so that none hands its value to the next
#include "common/scalar_variables.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "common/editing.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

bool is_bit(const Value* value) { return value->getType()->isIntegerTy(1); }

bool treats_as_bit(const User* user) {
  using namespace PatternMatch;
  if (const auto* store = dyn_cast<StoreInst>(user)) {
    const Value* stored = store->getValueOperand();
    const auto* widened = dyn_cast<ZExtInst>(stored);
    return store->isSimple() && stored->getType()->isIntegerTy(8) &&
           (widened != nullptr ? is_bit(widened->getOperand(0)) : match(stored, m_CombineOr(m_Zero(), m_One())));
  }
  if (const auto* load = dyn_cast<LoadInst>(user)) return load->isSimple() && load->getType()->isIntegerTy(8);
  return cast<Instruction>(user)->isLifetimeStartOrEnd();
}

void narrow_to_bit(AllocaInst& variable) {
  Type* bit = Type::getInt1Ty(variable.getContext());
  variable.setAllocatedType(bit);
  for (User* user : to_vector(variable.users())) {
    IRBuilder<> builder(cast<Instruction>(user));
    if (isa<StoreInst>(user)) user->setOperand(0, builder.CreateTrunc(user->getOperand(0), bit));
    if (auto* load = dyn_cast<LoadInst>(user))
      replace(*load, builder.CreateZExt(builder.CreateLoad(bit, &variable), load->getType()));
  }
}

}  // namespace

void clarify_scalar_variables(Function& function) {
  for (AllocaInst* variable : collect<AllocaInst>(function)) {
    if (variable->isArrayAllocation() || !variable->getAllocatedType()->isSingleValueType()) continue;
    if (variable->getAllocatedType()->isIntegerTy(8) && all_of(variable->users(), treats_as_bit))
      narrow_to_bit(*variable);
    for (User* user : to_vector(variable->users())) {
      auto* marker = dyn_cast<IntrinsicInst>(user);
      if (marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start)
        IRBuilder<>(marker->getNextNode()).CreateStore(UndefValue::get(variable->getAllocatedType()), variable);
    }
  }
}

}  // namespace tenon::compiler
