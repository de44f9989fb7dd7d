// Pins down arithmetic before anything is optimized, so that every variant of a kernel gives the same bits and none
// traps.
//
//   fmuladd(a, b, c)   =>   fma(a, b, c), or a * b + c on a processor without it
//   a / b              =>   a / (b == 0 || (a == MIN && b == -1) ? 1 : b)
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "common/division.hpp"
#include "common/editing.hpp"
#include "common/variants.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// LLVM converts vectors with saturation one lane at a time.
Value* saturate(IRBuilder<>& builder, const IntrinsicInst& call) {
  const bool is_signed = call.getIntrinsicID() == Intrinsic::fptosi_sat;
  Type* type = call.getType();
  const unsigned bits = type->getScalarSizeInBits();
  Value* real = call.getArgOperand(0);
  if (real->getType()->getScalarSizeInBits() < 32) {
    real = builder.CreateFPExt(real, real->getType()->getWithNewType(builder.getFloatTy()));
  }
  const double end = std::ldexp(1.0, static_cast<int>(is_signed ? bits - 1 : bits));
  Constant* low = ConstantFP::get(real->getType(), is_signed ? -end : 0);
  Value* raised = builder.CreateSelect(builder.CreateFCmpOGT(real, low), real, low);
  Value* whole = builder.CreateSelect(
      builder.CreateFCmpOGE(real, ConstantFP::get(real->getType(), end)),
      ConstantInt::get(type, is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)),
      builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, raised, type));
  return is_signed ? builder.CreateSelect(builder.CreateFCmpUNO(real, real), Constant::getNullValue(type), whole)
                   : whole;
}

}  // namespace

void fix_arithmetic(Function& kernel, bool has_fused_multiply_add) {
  for (Instruction* instruction : collect(kernel)) {
    IRBuilder<> builder(instruction);
    if (instruction->isIntDivRem()) {
      const auto [dividend, divisor] =
          harmless_operands(builder, *instruction, instruction->getOperand(0), instruction->getOperand(1));
      instruction->setOperand(0, dividend);
      instruction->setOperand(1, divisor);
    }
    const auto* call = dyn_cast<IntrinsicInst>(instruction);
    if (call == nullptr) continue;
    if (is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID())) {
      replace(*instruction, saturate(builder, *call));
      continue;
    }
    if (call->getIntrinsicID() != Intrinsic::fmuladd) continue;
    builder.setFastMathFlags(call->getFastMathFlags());
    const SmallVector<Value*, 3> terms(call->args());
    replace(*instruction, has_fused_multiply_add
                              ? builder.CreateIntrinsic(call->getType(), Intrinsic::fma, terms)
                              : builder.CreateFAdd(builder.CreateFMul(terms[0], terms[1]), terms[2]));
  }
}

}  // namespace tenon::compiler
