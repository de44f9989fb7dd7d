// A `__constant` argument is an ordinary buffer, which PTX's constant space cannot address. In a program that has one,
// every `__constant` pointer holds a global address instead, since any of them may have come from that argument.
//
//   load float, ptr addrspace(4) %p   =>   load float, ptr addrspace(1) (the bits of %p), !invariant.load
//
// Constant memory also serves a warp one address at a time, so where lanes index a table differently, they read a copy
// of it in global memory.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "common/editing.hpp"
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
Value* as_global(IRBuilder<>& builder, Value* pointer, GlobalVariable* copy = nullptr) {
  if (auto* step = dyn_cast<GEPOperator>(pointer)) {
    return builder.CreateGEP(step->getSourceElementType(), as_global(builder, step->getPointerOperand(), copy),
                             SmallVector<Value*>(step->indices()), "", step->getNoWrapFlags());
  }
  if (copy != nullptr) return copy;
  auto* type = FunctionType::get(builder.getPtrTy(global_space), {pointer->getType()}, false);
  CallInst* bits = builder.CreateCall(InlineAsm::get(type, "mov.u64 $0, $1;", "=l,l", false), {pointer});
  bits->setDoesNotAccessMemory();
  for (const auto kind : {Attribute::NoUnwind, Attribute::WillReturn}) bits->addFnAttr(kind);
  return bits;
}

GlobalVariable* copy_to_global_memory(GlobalVariable& variable) {
  auto* copy = new GlobalVariable(*variable.getParent(), variable.getValueType(), true, variable.getLinkage(),
                                  variable.getInitializer(), "", &variable, GlobalValue::NotThreadLocal, global_space);
  copy->setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
  return copy;
}

void move_variable(GlobalVariable& variable) {
  GlobalVariable* moved = copy_to_global_memory(variable);
  moved->takeName(&variable);
  IRBuilder<> folder(variable.getContext());
  variable.replaceAllUsesWith(
      folder.CreateIntToPtr(folder.CreatePtrToInt(moved, folder.getInt64Ty()), variable.getType()));
  variable.eraseFromParent();
}

void move_load(LoadInst& load, GlobalVariable* copy = nullptr) {
  IRBuilder<> builder(&load);
  load.setOperand(0, as_global(builder, load.getPointerOperand(), copy));
  load.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load.getContext(), {}));
}

void move_access(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (auto* load = dyn_cast<LoadInst>(&instruction);
      load != nullptr && is_constant_pointer(*load->getPointerOperand())) {
    move_load(*load);
  } else if (isa<AddrSpaceCastInst>(instruction) && is_constant_pointer(*instruction.getOperand(0))) {
    instruction.setOperand(0, as_global(builder, instruction.getOperand(0)));
  } else if (auto* copy = dyn_cast<MemTransferInst>(&instruction);
             copy != nullptr && is_constant_pointer(*copy->getRawSource())) {
    replace(*copy,
            builder.CreateMemCpy(copy->getRawDest(), copy->getDestAlign(), as_global(builder, copy->getRawSource()),
                                 copy->getSourceAlign(), copy->getLength()));
  }
}

/// What is computed from a thread's index, or from private memory or an atomic operation.
SmallPtrSet<const Value*, 32> find_lane_values(Function& entry) {
  SmallPtrSet<const Value*, 32> found;
  SmallVector<const Value*> pending;
  for (const Instruction& instruction : instructions(entry)) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (isa<AllocaInst>(instruction) || instruction.isAtomic() ||
        (call != nullptr && is_contained(thread_index, call->getIntrinsicID())))
      pending.push_back(&instruction);
  }
  while (!pending.empty()) {
    const Value* value = pending.pop_back_val();
    if (found.insert(value).second) append_range(pending, value->users());
  }
  return found;
}

bool copy_tables_that_lanes_index(Module& module) {
  DenseMap<GlobalVariable*, GlobalVariable*> copies;
  for (Function& entry : module) {
    const auto lane_values = find_lane_values(entry);
    for (LoadInst* load : collect<LoadInst>(entry)) {
      Value* base = load->getPointerOperand();
      if (!is_constant_pointer(*base) || !lane_values.contains(base)) continue;
      while (auto* step = dyn_cast<GEPOperator>(base)) base = step->getPointerOperand();
      auto* table = dyn_cast<GlobalVariable>(base);
      if (table == nullptr || !table->isConstant() || !table->hasInitializer()) continue;
      GlobalVariable*& copy = copies[table];
      if (copy == nullptr) {
        copy = copy_to_global_memory(*table);
        copy->setName(table->getName() + "_global");
      }
      move_load(*load, copy);
    }
  }
  return !copies.empty();
}

}  // namespace

bool move_constants_to_global_memory(Module& module) {
  const auto takes_constants = [](const Function& function) {
    return !function.isDeclaration() && any_of(function.args(), is_constant_pointer);
  };
  if (none_of(module, takes_constants)) return copy_tables_that_lanes_index(module);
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
