// Gives a work-item a second copy of its code, for the inside of the grid. There its clamps, wrap-arounds and tests for
// the border all go one way, and are left out. The group's loop tells each tile whether it lies inside.
//
//   a[max(x - 1, 0)]   =>   is_interior ? a[x - 1] : a[max(x - 1, 0)]          for x from 2 on
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// Along each axis, about the size of a tile. A border is no thinner than this.
constexpr std::array<std::int64_t, 3> thinnest_borders{32, 4, 1};
/// Each border takes at most this part of an axis.
constexpr std::int64_t border_share = 16;
/// A copy must drop one instruction in so many, and one in a loop counts as several.
constexpr unsigned instructions_per_saving = 40;
constexpr unsigned savings_in_loop = 4;
constexpr unsigned fewest_savings = 3;
constexpr unsigned longest_copied_code = 2000;

/// An operation on a constant and on an id plus a little, which goes one way for the ids from `first` up to `end`.
struct Settled {
  unsigned axis;
  std::int64_t first;
  std::int64_t end;
  std::int64_t middle;  ///< The operand's value in the middle of the grid.
};

std::optional<Settled> settle(Instruction& operation, const Launches& launches, ScalarEvolution& evolution) {
  const bool wraps = is_contained({Instruction::SRem, Instruction::URem}, operation.getOpcode());
  if (!wraps && !isa<ICmpInst, MinMaxIntrinsic>(operation)) return std::nullopt;
  const auto* constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (constant == nullptr || (constant->getBitWidth() != 32 && constant->getBitWidth() != 64)) return std::nullopt;
  const std::int64_t limit = constant->getSExtValue();
  if ((wraps && limit < 1) || limit > INT32_MAX) return std::nullopt;

  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<std::int64_t>(launches.target.global[axis]);
    if (size < border_share * thinnest_borders[axis]) continue;
    const SCEV* id = evolution.getSCEV(operation.getFunction()->getArg(global_id_parameter + axis));
    const ConstantRange added = evolution.getSignedRange(evolution.getMinusSCEV(
        evolution.getSCEV(operation.getOperand(0)), evolution.getNoopOrZeroExtend(id, constant->getType())));
    const std::int64_t least = added.getSignedMin().getSExtValue();
    const std::int64_t most = added.getSignedMax().getSExtValue();
    if (least < -size || most > INT32_MAX - size) continue;

    // The operand stays from `low` up to `high`, where it means the same with a sign and without.
    const std::int64_t middle = (size / 2) + least;
    std::int64_t low = middle > limit ? std::max<std::int64_t>(limit + 1, 0) : 0;
    std::int64_t high = middle > limit ? INT32_MAX : limit;
    if (wraps) {
      low = std::max<std::int64_t>(middle, 0) / limit * limit;
      high = low + limit;
    }
    if (low - least <= size / border_share && high - most >= size - (size / border_share))
      return Settled{axis, low - least, high - most, middle};
  }
  return std::nullopt;
}

Value* outcome_of(Instruction& operation, std::int64_t middle) {
  Value* operand = operation.getOperand(0);
  auto* constant = cast<ConstantInt>(operation.getOperand(1));
  const auto holds = [&](CmpInst::Predicate test) {
    return ICmpInst::compare(APInt(constant->getBitWidth(), middle), constant->getValue(), test);
  };
  IRBuilder<> builder(&operation);
  if (const auto* test = dyn_cast<ICmpInst>(&operation)) return builder.getInt1(holds(test->getPredicate()));
  if (const auto* clamp = dyn_cast<MinMaxIntrinsic>(&operation))
    return holds(clamp->getPredicate()) ? operand : constant;
  return builder.CreateSub(operand, ConstantInt::get(operand->getType(), middle - (middle % constant->getSExtValue())));
}

bool is_worth_copying(Function& item, const Launches& launches) {
  LoopAnalyses analyses(item);
  unsigned savings = 0;
  for (Instruction& operation : instructions(item)) {
    if (settle(operation, launches, analyses.evolution))
      savings += analyses.loops.getLoopFor(operation.getParent()) != nullptr ? savings_in_loop : 1;
  }
  const unsigned size = item.getInstructionCount();
  return savings >= fewest_savings && savings * instructions_per_saving >= size && size <= longest_copied_code;
}

/// Returns the blocks of the original, which now runs inside.
SmallVector<BasicBlock*> copy_for_border(Function& item) {
  const auto originals = to_vector(ReversePostOrderTraversal(&item));
  IRBuilder<> builder(BasicBlock::Create(item.getContext(), "", &item, originals.front()));
  for (AllocaInst* variable : collect<AllocaInst>(item))
    variable->moveBefore(*builder.GetInsertBlock(), builder.GetInsertPoint());
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> border;
  for (BasicBlock* block : originals) copies[block] = border.emplace_back(CloneBasicBlock(block, copies, "", &item));
  remapInstructionsInBlocks(border, copies);
  builder.CreateCondBr(item.getArg(interior_parameter), originals.front(), border.front(),
                       MDBuilder(item.getContext()).createLikelyBranchWeights());
  return {originals.begin(), originals.end()};
}

}  // namespace

std::optional<Interior> split_off_interior(Function& item, const Launches& launches) {
  const bool counts_from_zero =
      launches.target.has(TENON_VARIANT_SMALL) && launches.target.has(TENON_VARIANT_NO_OFFSET);
  if (!counts_from_zero || !launches.kernel.ungrouped() || launches.linear || launches.lockstep ||
      !is_worth_copying(item, launches)) {
    return std::nullopt;
  }
  const SmallVector<BasicBlock*> inside = copy_for_border(item);
  LoopAnalyses analyses(item);
  Interior interior;
  for (BasicBlock* block : inside) {
    for (Instruction& operation : make_early_inc_range(*block)) {
      const auto settled = settle(operation, launches, analyses.evolution);
      if (!settled) continue;
      interior.first[settled->axis] = std::max(interior.first[settled->axis], settled->first);
      interior.end[settled->axis] = std::min(interior.end[settled->axis], settled->end);
      analyses.evolution.forgetValue(&operation);
      replace(operation, outcome_of(operation, settled->middle));
    }
  }
  return interior;
}

}  // namespace tenon::compiler::host
