// CUDA's `threadIdx`, `blockIdx`, `blockDim` and `gridDim` are variables, which a source may copy or bind a reference
// to.
//
//   load threadIdx.y         =>   local_id(1)
//   select %c, threadIdx, %p   =>   %own = {local_id(0), local_id(1), local_id(2)};  select %c, %own, %p
#include "common/grid_variables.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

#include "common/passes.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

struct GridVariable {
  const char* name;
  const char* query;
  const char* divisor = nullptr;
};

constexpr std::array<GridVariable, 4> grid_variables{
    {{"__tenon_thread_index", "__tenon_local_id"},
     {"__tenon_block_index", "__tenon_group_id"},
     {"__tenon_block_size", "__tenon_local_size"},
     {"__tenon_grid_size", "__tenon_global_size", "__tenon_local_size"}}};

Value* read_axis(IRBuilder<>& builder, const GridVariable& variable, unsigned axis) {
  const auto ask = [&](const char* name) {
    FunctionCallee query =
        builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, builder.getInt64Ty(), builder.getInt32Ty());
    auto* function = cast<Function>(query.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    return builder.CreateCall(query, builder.getInt32(axis));
  };
  Value* value = ask(variable.query);
  if (variable.divisor != nullptr) value = builder.CreateUDiv(value, ask(variable.divisor));
  return builder.CreateTrunc(value, builder.getInt32Ty());
}

void answer_loads(Function& kernel, const GridVariable& variable, const GlobalVariable& storage) {
  for (LoadInst* load : collect<LoadInst>(kernel)) {
    std::int64_t offset = 0;
    Value* address = load->getPointerOperand();
    if (GetPointerBaseWithConstantOffset(address, offset, kernel.getDataLayout()) != &storage ||
        !load->getType()->isIntegerTy(32) || !is_contained({0, 4, 8}, offset)) {
      continue;
    }
    IRBuilder<> builder(load);
    replace(*load, read_axis(builder, variable, offset / 4));
    RecursivelyDeleteTriviallyDeadInstructions(address);
  }
}

void copy_for_other_uses(Function& kernel, const GridVariable& variable, GlobalVariable& storage) {
  const auto is_in_kernel = [&](const Use& use) {
    const auto* user = dyn_cast<Instruction>(use.getUser());
    return user != nullptr && user->getFunction() == &kernel;
  };
  if (none_of(storage.uses(), is_in_kernel)) return;
  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  Value* copy = builder.CreateAlloca(storage.getValueType());
  builder.SetInsertPointPastAllocas(&kernel);
  for (unsigned axis = 0; axis < 3; ++axis)
    builder.CreateStore(read_axis(builder, variable, axis),
                        builder.CreateStructGEP(storage.getValueType(), copy, axis));

  storage.replaceUsesWithIf(copy, is_in_kernel);
}

}  // namespace

void make_grid_variables_generic(Module& module) {
  for (const GridVariable& variable : grid_variables) {
    GlobalVariable* declared = module.getNamedGlobal(variable.name);
    if (declared == nullptr) continue;
    auto* generic = new GlobalVariable(module, declared->getValueType(), /*isConstant=*/true,
                                       GlobalValue::ExternalLinkage, nullptr);
    generic->takeName(declared);
    declared->replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(generic, declared->getType()));
    declared->eraseFromParent();
  }
}

void lower_grid_variables(Function& kernel) {
  for (const GridVariable& variable : grid_variables) {
    GlobalVariable* storage = kernel.getParent()->getNamedGlobal(variable.name);
    if (storage == nullptr) continue;
    answer_loads(kernel, variable, *storage);
    copy_for_other_uses(kernel, variable, *storage);
  }
}

}  // namespace tenon::compiler
