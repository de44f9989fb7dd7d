// A `__constant` argument is an ordinary buffer, which PTX's constant space cannot address. In a program that has one,
// every `__constant` pointer holds a global address instead, since any of them may have come from that argument.
//
//   load float, ptr addrspace(4) %p   =>   load float, ptr addrspace(1) (the bits of %p), !invariant.load
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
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

/// It keeps the steps of an address, from which neighbouring loads are merged. The bits pass through an instruction,
/// since LLVM would turn casts by way of an integer into a change of space.
Value* as_global(IRBuilder<>& builder, Value* pointer) {
  if (auto* step = dyn_cast<GetElementPtrInst>(pointer)) {
    return builder.CreateGEP(step->getSourceElementType(), as_global(builder, step->getPointerOperand()),
                             SmallVector<Value*>(step->indices()), "", step->getNoWrapFlags());
  }
  auto* type = FunctionType::get(builder.getPtrTy(global_space), {pointer->getType()}, false);
  CallInst* bits = builder.CreateCall(InlineAsm::get(type, "mov.u64 $0, $1;", "=l,l", false), {pointer});
  bits->setDoesNotAccessMemory();
  for (const auto kind : {Attribute::NoUnwind, Attribute::WillReturn}) bits->addFnAttr(kind);
  return bits;
}

void move_variable(GlobalVariable& variable) {
  auto* moved = new GlobalVariable(*variable.getParent(), variable.getValueType(), true, variable.getLinkage(),
                                   variable.getInitializer(), "", &variable, GlobalValue::NotThreadLocal, global_space);
  moved->setAlignment(variable.getAlign());
  moved->takeName(&variable);
  IRBuilder<> folder(variable.getContext());
  variable.replaceAllUsesWith(
      folder.CreateIntToPtr(folder.CreatePtrToInt(moved, folder.getInt64Ty()), variable.getType()));
  variable.eraseFromParent();
}

void move_access(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (auto* load = dyn_cast<LoadInst>(&instruction);
      load != nullptr && is_constant_pointer(*load->getPointerOperand())) {
    load->setOperand(0, as_global(builder, load->getPointerOperand()));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  } else if (isa<AddrSpaceCastInst>(instruction) && is_constant_pointer(*instruction.getOperand(0))) {
    instruction.setOperand(0, as_global(builder, instruction.getOperand(0)));
  } else if (auto* copy = dyn_cast<MemTransferInst>(&instruction);
             copy != nullptr && is_constant_pointer(*copy->getRawSource())) {
    replace(*copy,
            builder.CreateMemCpy(copy->getRawDest(), copy->getDestAlign(), as_global(builder, copy->getRawSource()),
                                 copy->getSourceAlign(), copy->getLength()));
  }
}

}  // namespace

bool move_constants_to_global_memory(Module& module) {
  const auto takes_constants = [](const Function& function) {
    return !function.isDeclaration() && any_of(function.args(), is_constant_pointer);
  };
  if (none_of(module, takes_constants)) return false;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!is_constant_pointer(variable)) continue;
    convertUsersOfConstantsToInstructions({&variable});
    move_variable(variable);
  }
  for (Function& function : module) {
    for (Instruction* instruction : collect(function)) move_access(*instruction);
  }
  return true;
}

}  // namespace tenon::compiler::ptx
