// A `__constant` argument is an ordinary buffer, which PTX's constant space cannot address. In a program that has one,
// every `__constant` pointer holds a global address instead, since any of them may have come from that argument.
//
//   load float, ptr addrspace(4) %p   =>   load float, ptr addrspace(1) (inttoptr (ptrtoint %p)), !invariant.load
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "common/passes.hpp"
#include "common/program.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

bool is_constant_pointer(const Value& value) {
  return value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() == constant_space;
}

Value* reinterpret(IRBuilder<>& builder, Value* pointer, unsigned space) {
  return builder.CreateIntToPtr(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), builder.getPtrTy(space));
}

void move_variable(GlobalVariable& variable) {
  auto* moved = new GlobalVariable(*variable.getParent(), variable.getValueType(), true, variable.getLinkage(),
                                   variable.getInitializer(), "", &variable, GlobalValue::NotThreadLocal, global_space);
  moved->setAlignment(variable.getAlign());
  moved->takeName(&variable);
  IRBuilder<> folder(variable.getContext());
  variable.replaceAllUsesWith(reinterpret(folder, moved, constant_space));
  variable.eraseFromParent();
}

void move_access(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (auto* load = dyn_cast<LoadInst>(&instruction);
      load != nullptr && is_constant_pointer(*load->getPointerOperand())) {
    load->setOperand(0, reinterpret(builder, load->getPointerOperand(), global_space));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  } else if (isa<AddrSpaceCastInst>(instruction) && is_constant_pointer(*instruction.getOperand(0))) {
    instruction.setOperand(0, reinterpret(builder, instruction.getOperand(0), global_space));
  } else if (auto* copy = dyn_cast<MemTransferInst>(&instruction);
             copy != nullptr && is_constant_pointer(*copy->getRawSource())) {
    replace(*copy, builder.CreateMemCpy(copy->getRawDest(), copy->getDestAlign(),
                                        reinterpret(builder, copy->getRawSource(), global_space),
                                        copy->getSourceAlign(), copy->getLength()));
  }
}

}  // namespace

void move_constants_to_global_memory(Module& module) {
  const auto takes_constants = [](const Function& function) {
    return !function.isDeclaration() && any_of(function.args(), is_constant_pointer);
  };
  if (none_of(module, takes_constants)) return;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!is_constant_pointer(variable)) continue;
    convertUsersOfConstantsToInstructions({&variable});
    move_variable(variable);
  }
  for (Function& function : module) {
    for (Instruction* instruction : collect(function)) move_access(*instruction);
  }
}

}  // namespace tenon::compiler::ptx
