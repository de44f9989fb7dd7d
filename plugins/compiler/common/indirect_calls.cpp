// A source holds every function that its kernels can call, so a function's address can be a mere number, which means
// the same in each of its kernels.
//
//   %f(%x)   =>   switch %f: case 16: square(%x); case 32: cube(%x); default: fail
#include <llvm/ADT/MapVector.h>

#include "common/calls.hpp"
#include "common/editing.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

using FunctionNumbers = MapVector<Function*, ConstantInt*>;

void call_by_number(CallInst& call, const FunctionNumbers& numbers) {
  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(&call);
  const auto add_block = [&] { return BasicBlock::Create(call.getContext(), "", after->getParent(), after); };
  IRBuilder<> builder(&call);
  PHINode* result = call.use_empty() ? nullptr : builder.CreatePHI(call.getType(), 0);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  SwitchInst* choice =
      builder.CreateSwitch(builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), add_block());
  builder.SetInsertPoint(choice->getDefaultDest());
  fail_with(builder, "called through a pointer that is not to a function of its type");

  for (const auto& [function, number] : numbers) {
    const bool is_defined = !function->isDeclaration() || function->isIntrinsic();
    if (!is_defined || function->getFunctionType() != call.getFunctionType()) continue;
    builder.SetInsertPoint(add_block());
    choice->addCase(number, builder.GetInsertBlock());
    CallInst* direct = builder.Insert(cast<CallInst>(call.clone()));
    direct->setCalledFunction(function);
    builder.CreateBr(after);
    if (result != nullptr) result->addIncoming(direct, direct->getParent());
  }
  if (result != nullptr) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

}  // namespace

void resolve_indirect_calls(Module& module) {
  FunctionNumbers numbers;
  for (Function& function : module) {
    if (all_of(function.uses(), is_callee)) continue;
    // Pointers to members take odd numbers for virtual functions.
    auto* number = ConstantInt::get(Type::getInt64Ty(module.getContext()), 16 * (numbers.size() + 1));
    numbers.insert({&function, number});
    function.replaceUsesWithIf(ConstantExpr::getIntToPtr(number, function.getType()), std::not_fn(is_callee));
  }
  for (Function& function : module) {
    for (CallInst* call : collect<CallInst>(function)) {
      if (is_indirect_call(*call)) call_by_number(*call, numbers);
    }
  }
  // An object outlives the kernel that made it, so its table of virtual functions must be the program's.
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.getName().starts_with("_ZTV")) continue;
    variable.setExternallyInitialized(true);
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
}

}  // namespace tenon::compiler
