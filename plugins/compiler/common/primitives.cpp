#include "common/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <tenon/sdk/abi.h>

#include <array>
#include <cstddef>
#include <utility>

#include "common/program.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// In the order of GridQuery.
constexpr std::array<StringLiteral, 8> query_names{"__tenon_global_id",  "__tenon_global_size", "__tenon_global_offset",
                                                   "__tenon_dimensions", "__tenon_local_id",    "__tenon_local_size",
                                                   "__tenon_group_id",   "__tenon_lane"};

StringRef callee_name(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call != nullptr && call->getCalledFunction() != nullptr ? call->getCalledFunction()->getName() : "";
}

}  // namespace

bool is_call_to(const Value& value, StringRef name) { return callee_name(value) == name; }

std::optional<GridQuery> grid_query(const Value& value) {
  const auto* found = find(query_names, callee_name(value));
  return found == query_names.end() ? std::nullopt : std::optional(static_cast<GridQuery>(found - query_names.begin()));
}

Value* ask_grid(IRBuilder<>& builder, GridQuery query, unsigned axis) {
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      query_names[static_cast<std::size_t>(query)], builder.getInt64Ty(), builder.getInt32Ty());
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return builder.CreateCall(callee, builder.getInt32(axis));
}

bool needs_lockstep(const Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction) && instruction.isVolatile()) {
    const Value* object = getUnderlyingObject(getLoadStorePointerOperand(&instruction), 0);
    const bool is_cuda = instruction.getModule()->getModuleFlag(cuda_flag) != nullptr;
    return is_cuda ? !isa<AllocaInst>(object) : object->getType()->getPointerAddressSpace() == local_space;
  }
  return grid_query(instruction) == GridQuery::lane ||
         is_contained({warp_barrier_name, ballot_name, shuffle_name}, callee_name(instruction));
}

void lower_grid_queries(Function& function, function_ref<Value*(IRBuilder<>&, GridQuery, unsigned)> lower) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto query = grid_query(instruction);
    if (!query) continue;
    IRBuilder<> builder(&instruction);
    const auto axis = static_cast<unsigned>(cast<ConstantInt>(instruction.getOperand(0))->getZExtValue());
    instruction.replaceAllUsesWith(lower(builder, *query, axis));
    instruction.eraseFromParent();
  }
}

Value* load_grid_field(IRBuilder<>& builder, Value* grid, GridQuery query, unsigned axis) {
  const auto load = [&](std::size_t offset, std::size_t bytes) {
    Value* field = load_invariant(builder, builder.getIntNTy(bytes * 8), grid, offset + (axis * bytes));
    return builder.CreateZExt(field, builder.getInt64Ty());
  };
  switch (query) {
    case GridQuery::global_size:
      return load(offsetof(tenon_grid, global), sizeof(std::uint64_t));
    case GridQuery::global_offset:
      return load(offsetof(tenon_grid, offset), sizeof(std::uint64_t));
    case GridQuery::local_size:
      return load(offsetof(tenon_grid, local), sizeof(std::uint32_t));
    case GridQuery::dimensions:
      return load(offsetof(tenon_grid, dimensions), sizeof(std::uint32_t));
    default:
      llvm_unreachable("an id is not a field of the grid");
  }
}

LoadInst* load_invariant(IRBuilder<>& builder, Type* type, Value* base, std::uint64_t offset) {
  LoadInst* load = builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

Value* LocalArguments::take(IRBuilder<>& builder, Value* bytes) {
  constexpr std::uint64_t slack = TENON_LOCAL_ALIGNMENT - 1;
  Value* padded = builder.CreateAnd(builder.CreateAdd(bytes, builder.getInt64(slack)), ~slack);
  return std::exchange(next_, builder.CreatePtrAdd(next_, padded));
}

}  // namespace tenon::compiler
