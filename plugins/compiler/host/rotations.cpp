// LLVM 19 rotates a vector for AVX2 with a shift by the width less the amount. Where it later finds all operands to be
// constants, it folds a lane that rotates by zero to anything. No pass may follow, since it would remove the choice.
//
//   fshl(x, x, n)   =>   n % 32 == 0 ? x : fshl(x, x, n)
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/editing.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

void guard_rotations_by_zero(Function& run) {
  for (IntrinsicInst* call : collect<IntrinsicInst>(run)) {
    const bool is_left = call->getIntrinsicID() == Intrinsic::fshl;
    if ((!is_left && call->getIntrinsicID() != Intrinsic::fshr) || !call->getType()->isVectorTy()) continue;
    IRBuilder<> builder(call);
    Value* width = ConstantInt::get(call->getType(), call->getType()->getScalarSizeInBits());
    Value* moves = builder.CreateIsNotNull(builder.CreateURem(call->getArgOperand(2), width));
    if (moves == Constant::getAllOnesValue(moves->getType())) continue;
    replace(*call, builder.CreateSelect(moves, builder.Insert(call->clone()), call->getArgOperand(is_left ? 0 : 1)));
  }
}

}  // namespace tenon::compiler::host
