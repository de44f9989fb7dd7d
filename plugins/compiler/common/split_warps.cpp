// Since Volta, lanes can meet in a warp operation from the two sides of a branch. In lockstep one side runs after the
// other, which would give another result. The headers mark each such operation with its mask and kind.
//
//   if (%c) meet(%mask) else meet(%mask)   =>   if (ballot(%c) & %mask && ballot(!%c) & %mask) fail;  if (%c) ...
#include "common/split_warps.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/calls.hpp"
#include "common/editing.hpp"
#include "common/primitives.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

using Blocks = df_iterator_default_set<BasicBlock*>;

Blocks reachable_before(BasicBlock* start, BasicBlock* end) {
  Blocks blocks;
  blocks.insert(end);
  for ([[maybe_unused]] const BasicBlock* block : depth_first_ext(start, blocks)) {
  }
  return blocks;
}

/// A meeting on one side of the branch that has its like on the other, or null.
CallInst* split_meeting(BranchInst& branch, ArrayRef<CallInst*> meetings, const PostDominatorTree& joins) {
  BasicBlock* join = joins.getNode(branch.getParent())->getIDom()->getBlock();
  const Blocks taken = reachable_before(branch.getSuccessor(0), join);
  const Blocks other = reachable_before(branch.getSuccessor(1), join);
  const auto only_in = [&](const Blocks& side, const Blocks& opposite) {
    return make_filter_range(meetings, [&](const CallInst* call) {
      return side.contains(call->getParent()) && !opposite.contains(call->getParent());
    });
  };
  for (CallInst* meeting : only_in(taken, other)) {
    if (any_of(only_in(other, taken), [&](const CallInst* call) { return meeting->isIdenticalTo(call); }))
      return meeting;
  }
  return nullptr;
}

void guard(BranchInst& branch, const CallInst& meeting) {
  IRBuilder<> builder(&branch);
  builder.SetCurrentDebugLocation(meeting.getDebugLoc());
  const FunctionCallee ballot =
      branch.getModule()->getOrInsertFunction(ballot_name, builder.getInt32Ty(), builder.getInt1Ty());
  const auto any_lane = [&](Value* vote) {
    CallInst* lanes = builder.CreateCall(ballot, vote);
    lanes->setConvergent();
    return builder.CreateIsNotNull(builder.CreateAnd(lanes, meeting.getArgOperand(0)));
  };
  Value* some_take = any_lane(branch.getCondition());
  Value* is_split = builder.CreateAnd(some_take, any_lane(builder.CreateNot(branch.getCondition())));
  Instruction* end = SplitBlockAndInsertIfThen(is_split, &branch, /*Unreachable=*/true);
  builder.SetInsertPoint(end);
  builder.SetCurrentDebugLocation(meeting.getDebugLoc());
  fail_with(builder, "would meet its warp from two sides of a branch, which only CUDA devices can do");
  end->eraseFromParent();
}

}  // namespace

void guard_split_warps(Function& kernel) {
  std::vector<CallInst*> meetings = collect<CallInst>(kernel);
  std::erase_if(meetings, [](const CallInst* call) { return !is_call_to(*call, meeting_name); });
  if (meetings.empty()) return;
  const PostDominatorTree joins(kernel);
  SmallVector<std::pair<BranchInst*, CallInst*>> splits;
  for (BranchInst* branch : collect<BranchInst>(kernel)) {
    if (!branch->isConditional()) continue;
    if (CallInst* meeting = split_meeting(*branch, meetings, joins)) splits.emplace_back(branch, meeting);
  }
  for (const auto& [branch, meeting] : splits) guard(*branch, *meeting);
  for (CallInst* meeting : meetings) meeting->eraseFromParent();
}

}  // namespace tenon::compiler
