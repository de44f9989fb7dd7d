// Pins down arithmetic before anything is optimized, so that every variant of a kernel gives the same bits and none
// traps.
//
//   fmuladd(a, b, c)   =>   fma(a, b, c), or a * b + c on a processor without it
//   a / b              =>   a / (b == 0 || (a == MIN && b == -1) ? 1 : b)
#include <llvm/IR/IntrinsicInst.h>

#include "common/division.hpp"
#include "common/passes.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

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
    if (call == nullptr || call->getIntrinsicID() != Intrinsic::fmuladd) continue;
    builder.setFastMathFlags(call->getFastMathFlags());
    const SmallVector<Value*, 3> terms(call->args());
    replace(*instruction, has_fused_multiply_add
                              ? builder.CreateIntrinsic(call->getType(), Intrinsic::fma, terms)
                              : builder.CreateFAdd(builder.CreateFMul(terms[0], terms[1]), terms[2]));
  }
}

}  // namespace tenon::compiler::host
