// `__device__` and `__constant__` variables live in a shared object of their own, so that the host, all kernels and all
// their variants see one copy.
//
//   load @counter   =>   load (tenon_variables[0].address)
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstddef>

#include "common/passes.hpp"
#include "common/program.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// In an order that is the same for every kernel of a program.
SmallVector<GlobalVariable*> program_variables(Module& module) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (is_program_variable(variable)) variables.push_back(&variable);
  }
  return variables;
}

}  // namespace

std::unique_ptr<Module> extract_program_variables(Module& program) {
  if (program_variables(program).empty()) return nullptr;
  ValueToValueMapTy copies;
  auto module = CloneModule(program, copies, [](const GlobalValue* value) { return isa<GlobalVariable>(value); });
  IRBuilder<> make(module->getContext());
  StructType* entry = StructType::get(make.getPtrTy(), make.getPtrTy(), make.getInt64Ty());
  SmallVector<Constant*> table;
  for (GlobalVariable* variable : program_variables(*module)) {
    variable->setLinkage(GlobalValue::InternalLinkage);
    variable->setConstant(false);
    variable->setAlignment(std::max(variable->getAlign().valueOrOne(), Align(TENON_LOCAL_ALIGNMENT)));
    table.push_back(
        ConstantStruct::get(entry, make.CreateGlobalString(demangle(variable->getName()), "", 0, module.get()),
                            ConstantExpr::getPointerBitCastOrAddrSpaceCast(variable, make.getPtrTy()),
                            make.getInt64(module->getDataLayout().getTypeAllocSize(variable->getValueType()))));
  }
  // Kernels cannot call through a pointer, so a function's address in a variable is of no use to them.
  for (Function& function : *module) function.replaceAllUsesWith(Constant::getNullValue(function.getType()));
  table.push_back(Constant::getNullValue(entry));
  Constant* content = ConstantArray::get(ArrayType::get(entry, table.size()), table);
  module->insertGlobalVariable(
      new GlobalVariable(content->getType(), true, GlobalValue::ExternalLinkage, content, TENON_HOST_VARIABLES_SYMBOL));
  run_passes(*module, "strip,globaldce");
  return module;
}

void import_program_variables(Function& item) {
  Module& module = *item.getParent();
  const SmallVector<GlobalVariable*> variables = program_variables(module);
  if (variables.empty()) return;
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables.begin(), variables.end()));
  IRBuilder<> builder(&item.getEntryBlock(), item.getEntryBlock().begin());
  auto* bound = new GlobalVariable(builder.getPtrTy(), false, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(builder.getPtrTy()), TENON_HOST_VARIABLES_SYMBOL);
  module.insertGlobalVariable(bound);
  Value* table = load_invariant(builder, builder.getPtrTy(), bound, 0);
  for (const auto& [index, variable] : enumerate(variables)) {
    Value* address = load_invariant(builder, variable->getType(), table,
                                    (index * sizeof(tenon_host_variable)) + offsetof(tenon_host_variable, address));
    variable->replaceUsesWithIf(address, [](const Use& use) { return isa<Instruction>(use.getUser()); });
    variable->setLinkage(GlobalValue::InternalLinkage);
  }
}

}  // namespace tenon::compiler::host
