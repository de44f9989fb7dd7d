#include "host/recomputing.hpp"

namespace tenon::compiler::host {
using namespace llvm;

bool Recomputer::is_cheap(const Value* value) const {
  // More instructions than this cost more than a load.
  int budget = 12;
  return fits(value, budget);
}

bool Recomputer::fits(const Value* value, int& budget) const {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || is_at_hand_(*instruction)) return true;
  const bool is_pure = instruction->hasMetadata(LLVMContext::MD_invariant_load) ||
                       isa<CastInst, CmpInst, GetElementPtrInst, InsertElementInst, ShuffleVectorInst>(instruction) ||
                       (isa<BinaryOperator>(instruction) && !instruction->isIntDivRem());
  --budget;
  return is_pure && budget >= 0 &&
         all_of(instruction->operand_values(), [&](const Value* operand) { return fits(operand, budget); });
}

Value* Recomputer::recompute(Value* value, IRBuilder<>& builder, function_ref<Value*(Value*)> stand_in) const {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || is_at_hand_(*instruction)) return stand_in(value);
  const auto* sum = dyn_cast<PossiblyDisjointInst>(instruction);
  const bool stays_a_sum = promises_ == Promises::dropped && sum != nullptr && sum->isDisjoint();
  Instruction* copy =
      stays_a_sum ? BinaryOperator::CreateAdd(sum->getOperand(0), sum->getOperand(1)) : instruction->clone();
  if (promises_ == Promises::dropped) copy->dropPoisonGeneratingAnnotations();
  for (Use& operand : copy->operands()) operand = recompute(operand, builder, stand_in);
  return builder.Insert(copy);
}

}  // namespace tenon::compiler::host
