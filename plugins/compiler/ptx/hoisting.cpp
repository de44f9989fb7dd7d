// Starts loads together that the source has apart. A thread waits only where it uses a value, so loads in a row share
// one wait, but the assembler moves none past a branch or a barrier.
//
//   a = x[i];  if (a > m) { ... }                 a = x[i];  if (j < n) b = x[j];
//   if (j < n) { b = x[j]; ... }          =>      if (a > m) { ... }  if (j < n) { ... }
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

/// For the values of one batch of loads.
constexpr std::uint64_t most_registers = 16;
/// That move up with one load.
constexpr std::size_t most_operations = 40;
/// How many loads are tried for one batch.
constexpr std::size_t horizon = 64;

/// Conditions, outermost first, each with the value that it must have.
using Path = SmallVector<std::pair<Value*, bool>, 2>;
using Operations = SmallSetVector<Instruction*, 16>;

class Hoister {
 public:
  Hoister(Function& entry, bool is_coarse)
      : is_coarse_(is_coarse), dominators_(entry), post_dominators_(entry), loops_(dominators_) {
    MapVector<const Loop*, std::vector<LoadInst*>> by_loop;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
      // With another exit, a block that must follow might do so only in a later iteration.
      const Loop* loop = loops_.getLoopFor(block);
      if (loop != nullptr && (loop->getLoopLatch() == nullptr || loop->getExitingBlock() != loop->getLoopLatch()))
        continue;
      for (Instruction& instruction : *block) {
        if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && can_start_at_once(*load))
          by_loop[loop].push_back(load);
      }
    }
    for (auto& [loop, loads] : by_loop) {
      while (!loads.empty()) {
        gather(loads);
        erase_if(loads, [&](LoadInst* load) { return batch_.contains(load); });
        if (batch_.size() > 1 && is_apart()) move_batch();
      }
    }
    for (const auto& [condition, loads] : guarded_) guard(condition, loads);
  }

 private:
  /// What must hold for `block` to run once the batch's place is reached. Nothing unless that is a conjunction.
  [[nodiscard]] std::optional<Path> path_to(BasicBlock* block) const {
    Path path;
    for (BasicBlock* above = nullptr; block != place_->getParent(); block = above) {
      above = dominators_.getNode(block)->getIDom()->getBlock();
      if (post_dominators_.dominates(block, above)) continue;
      const auto* branch = dyn_cast<BranchInst>(above->getTerminator());
      if (!is_coarse_ || branch == nullptr || block->getSinglePredecessor() != above) return std::nullopt;
      path.insert(path.begin(), {branch->getCondition(), branch->getSuccessor(0) == block});
    }
    return path;
  }

  /// Adds what must move for the value to be there at the batch's place, operands first. False if that cannot be.
  bool require(Value* value, Operations& needed, std::size_t depth = 0) const {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || needed.contains(instruction) || dominators_.dominates(instruction, place_))
      return true;
    if (!batch_.contains(dyn_cast<LoadInst>(instruction))) {
      const auto* call = dyn_cast<CallInst>(instruction);
      const bool is_pure = call != nullptr && call->isInlineAsm() ? !call->mayHaveSideEffects() && !call->isConvergent()
                                                                  : isSafeToSpeculativelyExecute(instruction);
      const auto is_there = [&](Value* operand) { return require(operand, needed, depth + 1); };
      if (!is_pure || instruction->mayReadFromMemory() || needed.size() + depth > most_operations ||
          !all_of(instruction->operand_values(), is_there))
        return false;
    }
    needed.insert(instruction);
    return true;
  }

  [[nodiscard]] std::optional<Operations> needs_of(LoadInst* load) const {
    const auto path = path_to(load->getParent());
    Operations needed;
    if (!path || !all_of(*path, [&](const auto& step) { return require(step.first, needed); }) ||
        !require(load->getPointerOperand(), needed))
      return std::nullopt;
    return needed;
  }

  /// Makes a batch of the first load and of those after it that can join it.
  void gather(ArrayRef<LoadInst*> loads) {
    LoadInst* first = loads.front();
    const auto registers_of = [](const LoadInst* load) {
      return divideCeil(load->getDataLayout().getTypeStoreSize(load->getType()).getFixedValue(), 4);
    };
    const Loop* loop = loops_.getLoopFor(first->getParent());
    SmallPtrSet<BasicBlock*, 1> next_iteration;
    if (loop != nullptr && first->getParent() != loop->getHeader()) next_iteration.insert(loop->getHeader());
    batch_.clear();
    batch_.insert(first);
    place_ = first;
    std::uint64_t registers = registers_of(first);
    for (LoadInst* load : loads.take_front(horizon).drop_front()) {
      if (registers + registers_of(load) > most_registers) break;
      Instruction* before = place_;
      BasicBlock* common = dominators_.findNearestCommonDominator(place_->getParent(), load->getParent());
      if (common != before->getParent()) place_ = common->getTerminator();
      const auto can_move = [&](LoadInst* member) { return needs_of(member).has_value(); };
      if (loops_.getLoopFor(common) == loop && can_move(load) && (place_ == before || all_of(batch_, can_move)) &&
          (common == first->getParent() || isPotentiallyReachable(first, load, &next_iteration))) {
        batch_.insert(load);
        registers += registers_of(load);
      } else {
        place_ = before;
      }
    }
  }

  /// Otherwise the assembler can see to their order.
  [[nodiscard]] bool is_apart() const {
    return batch_.front()->getParent() != batch_.back()->getParent() ||
           std::any_of(batch_.front()->getIterator(), batch_.back()->getIterator(),
                       std::mem_fn(&Instruction::mayWriteToMemory));
  }

  /// In rounds, so that the loads which wait for others come after all that do not.
  void move_batch() {
    IRBuilder<> builder(place_);
    place_ = builder.CreateUnreachable();
    builder.SetInsertPoint(place_);
    while (!batch_.empty()) {
      MapVector<Path, SmallVector<LoadInst*>, std::map<Path, unsigned>> round;
      for (LoadInst* load : batch_) {
        const Operations needed = needs_of(load).value_or(Operations());
        if (any_of(needed, IsaPred<LoadInst>)) continue;
        for (Instruction* operation : needed) {
          operation->moveBefore(place_);
          operation->dropUBImplyingAttrsAndMetadata();
        }
        round[path_to(load->getParent()).value_or(Path())].push_back(load);
      }
      for (const auto& [path, loads] : round) {
        Value* condition = nullptr;
        for (const auto& [value, wanted] : path) {
          Value* holds = wanted ? value : builder.CreateNot(value);
          condition = condition == nullptr ? holds : builder.CreateLogicalAnd(condition, holds);
        }
        for (LoadInst* load : loads) {
          load->moveBefore(place_);
          batch_.remove(load);
        }
        if (condition != nullptr) guarded_.emplace_back(condition, loads);
      }
    }
    place_->eraseFromParent();
  }

  static void guard(Value* condition, ArrayRef<LoadInst*> loads) {
    BasicBlock* before = loads.front()->getParent();
    Instruction* end = SplitBlockAndInsertIfThen(condition, loads.front(), false);
    BasicBlock* after = end->getSuccessor(0);
    for (LoadInst* load : loads) {
      load->moveBefore(end);
      PHINode* value = PHINode::Create(load->getType(), 2, "", after->begin());
      load->replaceAllUsesWith(value);
      value->addIncoming(load, end->getParent());
      value->addIncoming(UndefValue::get(load->getType()), before);
    }
  }

  /// Only for the sake of several groups do loads take their conditions along, which keeps them from being merged.
  bool is_coarse_;
  DominatorTree dominators_;
  PostDominatorTree post_dominators_;
  LoopInfo loops_;

  SmallSetVector<LoadInst*, 16> batch_;
  Instruction* place_ = nullptr;
  /// Loads that have moved and still need their branch, which would spoil the trees.
  SmallVector<std::pair<WeakTrackingVH, SmallVector<LoadInst*>>> guarded_;
};

}  // namespace

void hoist_loads(Function& entry, const Coarsening& coarsening) { const Hoister hoister(entry, coarsening.factor > 1); }

}  // namespace tenon::compiler::ptx
