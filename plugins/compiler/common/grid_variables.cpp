// CUDA's `threadIdx`, `blockIdx`, `blockDim` and `gridDim` are variables, which a source may copy or refer to. A kernel
// that uses them only to find its place in the whole grid is left with no query about groups, like one in OpenCL C.
//
//   blockIdx.x * blockDim.x + threadIdx.x   =>   global_id(0) - global_offset(0)
//   threadIdx.y                             =>   local_id(1)
//   select %c, &threadIdx, %p               =>   %own = {local_id(0), local_id(1), local_id(2)};  select %c, %own, %p
#include "common/grid_variables.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "common/primitives.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// The symbols that cuda/include/tenon_cuda/threads.h gives them.
constexpr StringLiteral thread_index = "__tenon_thread_index";
constexpr StringLiteral block_index = "__tenon_block_index";
constexpr StringLiteral block_size = "__tenon_block_size";
constexpr StringLiteral grid_size = "__tenon_grid_size";
constexpr std::array grid_variables{thread_index, block_index, block_size, grid_size};

Value* read_axis(IRBuilder<>& builder, StringRef variable, unsigned axis) {
  Value* value = ask_grid(builder,
                          variable == thread_index  ? GridQuery::local_id
                          : variable == block_index ? GridQuery::group_id
                                                    : GridQuery::local_size,
                          axis);
  if (variable == grid_size) value = builder.CreateUDiv(ask_grid(builder, GridQuery::global_size, axis), value);
  return builder.CreateTrunc(value, builder.getInt32Ty());
}

/// A pattern for a load of one field, maybe widened.
struct Field {
  bool match(const Value* value) const {
    if (const auto* widened = dyn_cast<ZExtInst>(value)) value = widened->getOperand(0);
    const auto* load = dyn_cast<LoadInst>(value);
    if (load == nullptr || !load->getType()->isIntegerTy(32)) return false;
    std::int64_t offset = 0;
    const Value* base = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
    return isa<GlobalVariable>(base) && base->getName() == variable && offset == std::int64_t{4} * axis;
  }

  StringRef variable;
  unsigned axis;
};

/// Replaces each instruction for which `answer` builds a value on some axis.
void rewrite(Function& kernel, function_ref<Value*(IRBuilder<>&, Instruction&, unsigned axis)> answer) {
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction* instruction : collect(kernel)) {
    IRBuilder<> builder(instruction);
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (Value* value = answer(builder, *instruction, axis)) {
        instruction->replaceAllUsesWith(builder.CreateTrunc(value, instruction->getType()));
        replaced.emplace_back(instruction);
      }
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

Value* answer_for_whole_grid(IRBuilder<>& builder, Instruction& instruction, unsigned axis) {
  using namespace PatternMatch;
  const auto times_block = [&](StringRef variable) { return m_c_Mul(Field{variable, axis}, Field{block_size, axis}); };
  if (instruction.getType()->getScalarSizeInBits() > 64) return nullptr;
  if (match(&instruction, times_block(grid_size))) return ask_grid(builder, GridQuery::global_size, axis);
  if (!match(&instruction, m_c_Add(times_block(block_index), Field{thread_index, axis}))) return nullptr;
  Value* id = ask_grid(builder, GridQuery::global_id, axis);
  return builder.CreateNUWSub(id, ask_grid(builder, GridQuery::global_offset, axis));
}

Value* answer_load(IRBuilder<>& builder, Instruction& instruction, unsigned axis) {
  for (const StringRef variable : grid_variables) {
    if (isa<LoadInst>(instruction) && Field{variable, axis}.match(&instruction))
      return read_axis(builder, variable, axis);
  }
  return nullptr;
}

/// Threads that wait for each other, or fence within their block, need the blocks that the launch asked for.
bool may_cooperate(const Instruction& instruction) {
  return isa<FenceInst>(instruction) || (sees_others(instruction) && !instruction.use_empty());
}

void copy_for_other_uses(Function& kernel, GlobalVariable& variable) {
  const auto is_in_kernel = [&](const Use& use) {
    const auto* user = dyn_cast<Instruction>(use.getUser());
    return user != nullptr && user->getFunction() == &kernel;
  };
  if (none_of(variable.uses(), is_in_kernel)) return;
  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  Value* copy = builder.CreateAlloca(variable.getValueType());
  builder.SetInsertPointPastAllocas(&kernel);
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value* field = builder.CreateStructGEP(variable.getValueType(), copy, axis);
    builder.CreateStore(read_axis(builder, variable.getName(), axis), field);
  }
  variable.replaceUsesWithIf(copy, is_in_kernel);
}

}  // namespace

void make_grid_variables_generic(Module& module) {
  for (const StringRef name : grid_variables) {
    GlobalVariable* declared = module.getNamedGlobal(name);
    if (declared == nullptr) continue;
    auto* generic = new GlobalVariable(module, declared->getValueType(), /*isConstant=*/true,
                                       GlobalValue::ExternalLinkage, nullptr);
    generic->takeName(declared);
    declared->replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(generic, declared->getType()));
    declared->eraseFromParent();
  }
}

void lower_grid_variables(Function& kernel) {
  if (none_of(instructions(kernel), may_cooperate)) rewrite(kernel, answer_for_whole_grid);
  rewrite(kernel, answer_load);
  for (const StringRef name : grid_variables) {
    if (GlobalVariable* variable = kernel.getParent()->getNamedGlobal(name)) copy_for_other_uses(kernel, *variable);
  }
}

}  // namespace tenon::compiler
