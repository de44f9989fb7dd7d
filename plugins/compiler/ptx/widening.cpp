// Computes on bytes and shorts in 32 bits. LLVM narrows whatever it can, but a GPU has no narrow registers, so each
// narrow step costs more instructions that cut its result back. Here a value is cut only where its high bits matter.
//
//   %s = add i8 %a, %b                %s = add i32 %a, %b
//   %m = umin i8 %s, %c        =>     %m = umin i32 (%s & 255), %c
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/editing.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

/// What the bits above a narrow value must hold.
enum class High : std::uint8_t { anything, zeros, sign };

High high_for(bool is_signed) { return is_signed ? High::sign : High::zeros; }

bool is_narrow(const Value* value) { return value->getType()->isIntegerTy(8) || value->getType()->isIntegerTy(16); }

Value* widen(IRBuilder<>& builder, Value* value, High high) {
  auto* cut = dyn_cast<TruncInst>(value);
  if (cut == nullptr || !cut->getSrcTy()->isIntegerTy(32))
    return builder.CreateIntCast(value, builder.getInt32Ty(), high == High::sign);
  Value* wide = cut->getOperand(0);
  const unsigned spare = 32 - value->getType()->getIntegerBitWidth();
  if (high == High::zeros) return builder.CreateAnd(wide, UINT32_MAX >> spare);
  return high == High::sign ? builder.CreateAShr(builder.CreateShl(wide, spare), spare) : wide;
}

Value* widen_binary(IRBuilder<>& builder, BinaryOperator& operation) {
  // The assembler has a shorter way to divide by a narrow variable.
  if (operation.isIntDivRem() && !isa<Constant>(operation.getOperand(1))) return nullptr;
  const Instruction::BinaryOps code = operation.getOpcode();
  High high = High::anything;
  if (is_contained({Instruction::LShr, Instruction::UDiv, Instruction::URem}, code)) high = High::zeros;
  if (is_contained({Instruction::AShr, Instruction::SDiv, Instruction::SRem}, code)) high = High::sign;
  Value* left = widen(builder, operation.getOperand(0), high);
  return builder.CreateBinOp(code, left,
                             widen(builder, operation.getOperand(1), operation.isShift() ? High::zeros : high));
}

/// The instruction's value, in 32 bits if it is narrow. Null if it stays as it is.
Value* widened(IRBuilder<>& builder, Instruction& instruction) {
  const auto operand = [&](unsigned index, High high) { return widen(builder, instruction.getOperand(index), high); };
  const auto both = [&](unsigned first, High high) {
    return std::pair{operand(first, high), operand(first + 1, high)};
  };
  if (isa<SelectInst>(instruction) && is_narrow(&instruction)) {
    const auto [yes, no] = both(1, High::anything);
    return builder.CreateSelect(instruction.getOperand(0), yes, no);
  }
  if (instruction.getNumOperands() == 0 || !is_narrow(instruction.getOperand(0))) return nullptr;
  if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) return widen_binary(builder, *operation);
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    const auto [left, right] = both(0, high_for(comparison->isSigned()));
    return builder.CreateICmp(comparison->getPredicate(), left, right);
  }
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    const auto [left, right] = both(0, high_for(extreme->isSigned()));
    return builder.CreateBinaryIntrinsic(extreme->getIntrinsicID(), left, right);
  }
  if (isa<ZExtInst, SExtInst>(instruction)) {
    const bool is_signed = isa<SExtInst>(instruction);
    Value* wide = operand(0, high_for(is_signed));
    return is_narrow(&instruction) ? wide : builder.CreateIntCast(wide, instruction.getType(), is_signed);
  }
  return isa<TruncInst>(instruction) && is_narrow(&instruction) ? operand(0, High::anything) : nullptr;
}

}  // namespace

void widen_narrow_integers(Function& entry) {
  SmallVector<std::pair<PHINode*, PHINode*>> merges;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      IRBuilder<> builder(&instruction);
      if (auto* merge = dyn_cast<PHINode>(&instruction); merge != nullptr && is_narrow(merge)) {
        merges.emplace_back(merge, builder.CreatePHI(builder.getInt32Ty(), merge->getNumIncomingValues()));
        builder.SetInsertPoint(block, block->getFirstInsertionPt());
        merge->replaceAllUsesWith(builder.CreateTrunc(merges.back().second, merge->getType()));
      } else if (Value* wide = widened(builder, instruction)) {
        replace(instruction, builder.CreateTrunc(wide, instruction.getType()));
      }
    }
  }
  for (const auto& [narrow, wide] : merges) {
    for (BasicBlock* from : narrow->blocks()) {
      IRBuilder<> builder(from->getTerminator());
      const int earlier = wide->getBasicBlockIndex(from);
      wide->addIncoming(earlier >= 0 ? wide->getIncomingValue(earlier)
                                     : widen(builder, narrow->getIncomingValueForBlock(from), High::zeros),
                        from);
    }
    narrow->eraseFromParent();
  }
}

}  // namespace tenon::compiler::ptx
