// Where a processor's own minimum and maximum treat only one side as the language does, a NaN on the other costs a
// test. A running extreme that starts as a number stays one, and needs none.
//
//   best = -INFINITY;  for (...) best = fmax(best, x);   =>   best = x > best ? x : best;
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "common/editing.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;
using namespace PatternMatch;

namespace {

bool is_extreme(const Value* value) {
  return match(value, m_CombineOr(m_FMax(m_Value(), m_Value()), m_FMin(m_Value(), m_Value())));
}

/// The values that are never NaN. A cycle counts until something in it does not.
class Numbers {
 public:
  explicit Numbers(Function& function) {
    SmallVector<const Instruction*> doubted;
    for (const Instruction& value : instructions(function)) {
      if (!value.getType()->isFPOrFPVectorTy() || !(isa<PHINode, SelectInst>(value) || is_extreme(&value))) continue;
      numbers_.insert(&value);
      doubted.push_back(&value);
    }
    while (!doubted.empty()) {
      const Instruction* value = doubted.pop_back_val();
      if (!numbers_.contains(value) || follows_from_operands(*value)) continue;
      numbers_.erase(value);
      for (const User* user : value->users()) doubted.push_back(cast<Instruction>(user));
    }
  }

  [[nodiscard]] bool contains(const Value* value) const {
    return numbers_.contains(value) || isa<SIToFPInst, UIToFPInst>(value) || match(value, m_NonNaN());
  }

 private:
  [[nodiscard]] bool follows_from_operands(const Instruction& value) const {
    if (is_extreme(&value)) return contains(value.getOperand(0)) || contains(value.getOperand(1));
    return all_of(drop_begin(value.operand_values(), isa<SelectInst>(value) ? 1 : 0),
                  [&](const Value* operand) { return contains(operand); });
  }

  SmallPtrSet<const Value*, 16> numbers_;
};

}  // namespace

void compare_running_extremes(Function& kernel) {
  const Numbers numbers(kernel);
  SmallVector<std::pair<IntrinsicInst*, unsigned>> found;
  for (IntrinsicInst* call : collect<IntrinsicInst>(kernel)) {
    if (!is_extreme(call) || any_of(call->args(), IsaPred<Constant>) || !numbers.contains(call)) continue;
    found.emplace_back(call, numbers.contains(call->getOperand(0)) ? 0 : 1);
  }
  for (const auto& [call, side] : found) {
    IRBuilder<> builder(call);
    Value* number = call->getOperand(side);
    Value* other = call->getOperand(1 - side);
    const auto wins = call->getIntrinsicID() == Intrinsic::maxnum ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT;
    replace(*call, builder.CreateSelect(builder.CreateFCmp(wins, other, number), other, number));
  }
}

}  // namespace tenon::compiler::host
