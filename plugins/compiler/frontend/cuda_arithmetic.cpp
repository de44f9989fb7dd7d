// CUDA kernels count on what a GPU does where C++ promises nothing: a long shift moves all bits out, and a conversion
// to an integer saturates at 32 or 64 bits.
//
//   shl i32 %x, %n     =>   %n < 32 ? shl %x, %n : 0
//   fptoui.sat.i8 %x   =>   trunc (fptoui.sat.i32 %x) to i8
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/calls.hpp"
#include "common/editing.hpp"
#include "common/program.hpp"
#include "frontend/cuda.hpp"

namespace tenon::compiler {
namespace {

void clamp_shift(llvm::Instruction& shift) {
  llvm::IRBuilder<> builder(&shift);
  llvm::Value* count = shift.getOperand(1);
  llvm::Value* last = llvm::ConstantInt::get(count->getType(), count->getType()->getScalarSizeInBits() - 1);
  llvm::Value* fits = builder.CreateICmpULE(count, last);
  if (fits == builder.getTrue()) return;
  if (shift.getOpcode() == llvm::Instruction::AShr) {
    shift.setOperand(1, builder.CreateSelect(fits, count, last));
  } else {
    replace(shift,
            builder.CreateSelect(fits, builder.Insert(shift.clone()), llvm::Constant::getNullValue(shift.getType())));
  }
}

void convert_as_gpu(llvm::CallInst& conversion) {
  llvm::IRBuilder<> builder(&conversion);
  llvm::Value* real = conversion.getArgOperand(0);
  const unsigned bits = std::max(conversion.getType()->getIntegerBitWidth(), 32U);
  llvm::Value* whole = builder.CreateIntrinsic(builder.getIntNTy(bits), conversion.getIntrinsicID(), real);
  // A NaN gives 0, or only the top bit where either type has 64 bits.
  if (bits == 64 || real->getType()->isDoubleTy()) {
    whole =
        builder.CreateSelect(builder.CreateFCmpUNO(real, real), builder.getInt(llvm::APInt::getSignMask(bits)), whole);
  }
  replace(conversion, builder.CreateTrunc(whole, conversion.getType()));
}

/// The headers declare some math functions as intrinsics, which have no address.
void give_address(llvm::Function& intrinsic) {
  if (!intrinsic.hasAddressTaken()) return;
  auto* wrapper = llvm::Function::Create(intrinsic.getFunctionType(), llvm::GlobalValue::InternalLinkage, "",
                                         intrinsic.getParent());
  intrinsic.replaceUsesWithIf(wrapper, std::not_fn(is_callee));
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(wrapper->getContext(), "", wrapper));
  builder.CreateRet(
      builder.CreateCall(&intrinsic, llvm::SmallVector<llvm::Value*>(make_pointer_range(wrapper->args()))));
}

}  // namespace

void adopt_gpu_behaviour(llvm::Module& module) {
  module.addModuleFlag(llvm::Module::Override, cuda_flag, 1);
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) give_address(function);
    for (llvm::Instruction* instruction : collect(function)) {
      if (instruction->isShift()) {
        clamp_shift(*instruction);
      } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction)) {
        // The headers declare some intrinsics as functions, and Clang takes every function to be a warp operation.
        call->setNotConvergent();
        const llvm::Intrinsic::ID id = call->getIntrinsicID();
        if ((id == llvm::Intrinsic::fptosi_sat || id == llvm::Intrinsic::fptoui_sat) && call->getType()->isIntegerTy())
          convert_as_gpu(*call);
      }
    }
  }
}

}  // namespace tenon::compiler
