// Uses the GPU's approximating instructions where OpenCL C allows their error, and so that every variant of a kernel
// gives the same bits: compilers fold constants exactly, so they must never see one reach such an instruction.
//
//   a / b   =>   div.full(a, b)           sqrt(x)   =>   sqrt.approx(x)
//   a / 3   =>   a * 0.33333334           sqrt.approx(3)   =>   sqrt.approx(3 ^ a zero from the launch)
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include "common/editing.hpp"
#include "common/primitives.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

constexpr StringLiteral division_code = "div.full.f32 $0, $1, $2;";

/// Replaces an operation on floats, or on vectors of them, by what `build` makes of each lane's operands.
void replace_lanes(Instruction& operation, unsigned arity, function_ref<Value*(IRBuilder<>&, ArrayRef<Value*>)> build) {
  IRBuilder<> builder(&operation);
  const auto* vector = dyn_cast<FixedVectorType>(operation.getType());
  Value* result = PoisonValue::get(operation.getType());
  for (unsigned lane = 0; lane < (vector != nullptr ? vector->getNumElements() : 1); ++lane) {
    SmallVector<Value*, 2> operands(operation.op_begin(), operation.op_begin() + arity);
    for (Value*& operand : operands)
      operand = vector != nullptr ? builder.CreateExtractElement(operand, lane) : operand;
    Value* value = build(builder, operands);
    result = vector != nullptr ? builder.CreateInsertElement(result, value, lane) : value;
  }
  replace(operation, result);
}

/// Within 2 ulp.
Value* divide(IRBuilder<>& builder, ArrayRef<Value*> operands) {
  if (const auto* literal = dyn_cast<ConstantFP>(operands[1])) {
    const APFloat inverse = APFloat(1.0F) / literal->getValue();
    if (inverse.isNormal()) return builder.CreateFMul(operands[0], ConstantFP::get(builder.getContext(), inverse));
  }
  Type* type = builder.getFloatTy();
  CallInst* call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(type, {type, type}, false), division_code, "=f,f,f", false), operands);
  call->setDoesNotAccessMemory();
  for (const auto kind : {Attribute::NoUnwind, Attribute::WillReturn}) call->addFnAttr(kind);
  return call;
}

/// Terms that cancel a constant of ordinary size leave zero, or a number far above the subnormals.
bool is_never_subnormal(Value* value) {
  using namespace PatternMatch;
  const APFloat* term = nullptr;
  return (match(value, m_c_FAdd(m_Value(), m_APFloat(term))) ||
          match(value, m_Intrinsic<Intrinsic::fma>(m_Value(), m_Value(), m_APFloat(term)))) &&
         ilogb(*term) > -70;
}

/// The operand that goes through the hardware's tables, or null.
Use* approximated_operand(CallInst& call) {
  if (const auto* code = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return code->getAsmString() == division_code ? &call.getArgOperandUse(1) : nullptr;
  const bool approximates = isa<IntrinsicInst>(call) && call.getCalledFunction()->getName().contains(".approx.");
  return approximates ? &call.getArgOperandUse(call.arg_size() - 1) : nullptr;
}

/// Whether the assembler could work it out, if need be by unrolling loops.
bool follows_from_constants(Value* value) {
  SmallPtrSet<Value*, 16> seen{value};
  for (SmallVector<Value*> pending{value}; !pending.empty();) {
    Value* next = pending.pop_back_val();
    if (isa<Constant, InlineAsm>(next)) continue;
    auto* instruction = dyn_cast<Instruction>(next);
    if (instruction == nullptr || instruction->mayReadOrWriteMemory()) return false;
    if (const auto* call = dyn_cast<CallInst>(instruction); call != nullptr && call->arg_empty()) return false;
    for (Value* operand : instruction->operand_values()) {
      if (seen.insert(operand).second) pending.push_back(operand);
    }
  }
  return true;
}

}  // namespace

void use_hardware_math(Function& kernel, const sdk::Source& source) {
  const bool rounds_correctly = is_contained(source.extra_flags, "-cl-fp32-correctly-rounded-divide-sqrt");
  for (Instruction* instruction : collect(kernel)) {
    if (!instruction->getType()->getScalarType()->isFloatTy()) continue;
    auto* call = dyn_cast<IntrinsicInst>(instruction);
    if (instruction->getOpcode() == Instruction::FDiv) {
      if (cast<FPMathOperator>(instruction)->getFPAccuracy() >= 2 && !instruction->hasApproxFunc())
        replace_lanes(*instruction, 2, divide);
    } else if (call != nullptr && call->getIntrinsicID() == Intrinsic::sqrt && !rounds_correctly) {
      replace_lanes(*call, 1, [](IRBuilder<>& builder, ArrayRef<Value*> operands) {
        return builder.CreateIntrinsic(
            is_never_subnormal(operands[0]) ? Intrinsic::nvvm_sqrt_approx_ftz_f : Intrinsic::nvvm_sqrt_approx_f, {},
            operands);
      });
    } else if (call != nullptr && call->getIntrinsicID() == Intrinsic::nvvm_rsqrt_approx_f &&
               is_never_subnormal(call->getArgOperand(0))) {
      call->setCalledFunction(Intrinsic::getDeclaration(kernel.getParent(), Intrinsic::nvvm_rsqrt_approx_ftz_f));
    }
  }
}

void hide_constants_from_hardware_math(Function& entry) {
  for (CallInst* call : collect<CallInst>(entry)) {
    Use* operand = approximated_operand(*call);
    if (operand == nullptr || !follows_from_constants(*operand)) continue;
    // The hardware divides exactly by a power of two.
    const auto* divisor = call->isInlineAsm() ? dyn_cast<ConstantFP>(*operand) : nullptr;
    if (divisor != nullptr && divisor->getValue().getExactInverse(nullptr)) continue;
    IRBuilder<> builder(call);
    Type* type = (*operand)->getType();
    Type* bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    Value* dimensions = load_grid_field(builder, entry.getArg(entry.arg_size() - 1), GridQuery::dimensions, 0);
    Value* zero = builder.CreateTrunc(builder.CreateLShr(dimensions, 2), bits);
    operand->set(builder.CreateBitCast(builder.CreateXor(builder.CreateBitCast(*operand, bits), zero), type));
  }
}

}  // namespace tenon::compiler::ptx
