#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <utility>

namespace tenon::compiler {

inline bool is_signed_division(const llvm::Instruction& division) {
  return division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem;
}

/// Operands, scalars or vectors, for an integer division like the given one: the divisor is 1 where it would trap.
inline std::pair<llvm::Value*, llvm::Value*> harmless_operands(llvm::IRBuilder<>& builder,
                                                               const llvm::Instruction& division, llvm::Value* dividend,
                                                               llvm::Value* divisor) {
  using namespace llvm;
  const APInt* constant = nullptr;
  if (PatternMatch::match(divisor, PatternMatch::m_APInt(constant)) && !constant->isZero() && !constant->isAllOnes()) {
    return {dividend, divisor};
  }
  Type* type = divisor->getType();
  divisor = builder.CreateFreeze(divisor);
  Value* traps = builder.CreateIsNull(divisor);
  if (is_signed_division(division)) {
    Constant* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    dividend = builder.CreateFreeze(dividend);
    Value* is_lowest = builder.CreateICmpEQ(dividend, lowest);
    Value* is_minus_one = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    traps = builder.CreateOr(traps, builder.CreateAnd(is_lowest, is_minus_one));
  }
  return {dividend, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor)};
}

}  // namespace tenon::compiler
