// In lockstep, a work-item that takes a lock would wait at the end of the spin loop for the others, which wait for the
// lock. So those that fail try again only after the place where the lock is released, or the awaited flag is set.
//
//   while (cmpxchg(lock)) {}          do {
//   work();                     =>      if (!(busy = cmpxchg(lock))) { work(); xchg(lock); }
//   xchg(lock);                       } while (busy);
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "common/primitives.hpp"
#include "common/variants.hpp"
#include "vectorizer/memory.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

using Addresses = SmallPtrSet<const Value*, 2>;

/// Those that each iteration looks at in the same way, so that only another work-item can end the loop.
Addresses awaited_addresses(const Loop& loop) {
  Addresses found;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& access : *block) {
      if (sees_others(access) && loop.hasLoopInvariantOperands(&access) && decides_exit(access, loop))
        found.insert(access.getOperand(0));
    }
  }
  return found;
}

const Value* written_address(Instruction& write) { return isa<LoadInst>(write) ? nullptr : accessed_pointer(write); }

/// The first write to a lock on each way out of the loop, within the loop around it.
SmallVector<Instruction*> find_releases(const Loop& loop, const Addresses& locks, const LoopInfo& loops,
                                        const DominatorTree& dominators) {
  const auto releases_lock = [&](Instruction& write) { return locks.contains(written_address(write)); };
  SmallVector<Instruction*> releases;
  SmallVector<BasicBlock*> pending;
  loop.getExitBlocks(pending);
  for (SmallPtrSet<BasicBlock*, 16> seen; !pending.empty();) {
    BasicBlock* block = pending.pop_back_val();
    if (loop.contains(block) || !dominators.dominates(loop.getHeader(), block) || !seen.insert(block).second) continue;
    const auto found = find_if(*block, releases_lock);
    if (found != block->end() && loops.getLoopFor(block) == loop.getParentLoop()) {
      releases.push_back(&*found);
    } else {
      append_range(pending, successors(block));
    }
  }
  return releases;
}

/// Where all ways from the loop have met again, after any release.
Instruction* find_meeting(const Loop& loop, ArrayRef<Instruction*> releases, Function& function) {
  const PostDominatorTree post_dominators(function);
  BasicBlock* block = loop.getHeader();
  for (Instruction* release : releases) {
    if (block != nullptr) block = post_dominators.findNearestCommonDominator(block, release->getParent());
  }
  if (block == nullptr) return nullptr;
  const auto* const own = find_if(releases, [&](Instruction* release) { return release->getParent() == block; });
  return own != releases.end() ? (*own)->getNextNode() : block->getFirstNonPHI();
}

/// Whether the way there holds what work-items must reach together: a barrier, a warp operation, or with `or_volatile`
/// the volatile local memory of code that counts on lockstep.
bool passes_collective(BasicBlock* start, const Instruction& meeting, bool or_volatile) {
  const auto is_collective = [&](const Instruction& instruction) {
    if (isa<CallInst>(instruction)) return is_call_to(instruction, barrier_name) || needs_lockstep(instruction);
    return or_volatile && needs_lockstep(instruction) && is_local_memory(getLoadStorePointerOperand(&instruction));
  };
  SmallPtrSet<BasicBlock*, 16> seen{start};
  for (SmallVector<BasicBlock*> pending{start}; !pending.empty();) {
    BasicBlock* block = pending.pop_back_val();
    for (const Instruction& instruction : *block) {
      if (&instruction == &meeting) break;
      if (is_collective(instruction)) return true;
      if (!instruction.isTerminator()) continue;
      copy_if(successors(block), std::back_inserter(pending),
              [&](BasicBlock* next) { return seen.insert(next).second; });
    }
  }
  return false;
}

/// The writes to an array of flags that the loop waits for, beside the loop or after it.
SmallVector<Instruction*> find_signals(const Loop& loop, const Addresses& flags, const LoopInfo& loops,
                                       Function& function) {
  SmallVector<Instruction*> signals;
  for (Instruction& write : instructions(function)) {
    const Value* address = written_address(write);
    const auto is_in_same_array = [&](const Value* flag) {
      return getUnderlyingObject(flag, 0) == getUnderlyingObject(address, 0);
    };
    if (address == nullptr || none_of(flags, is_in_same_array)) continue;
    const Instruction* meeting = find_meeting(loop, &write, function);
    if (meeting != nullptr && loops.getLoopFor(meeting->getParent()) == loop.getParentLoop() &&
        !passes_collective(loop.getHeader(), *meeting, !is_local_memory(address))) {
      signals.push_back(&write);
    }
  }
  return signals;
}

/// Values go through memory while the control flow changes.
void retry_at(Instruction& meeting, const Loop& loop, Function& function) {
  BasicBlock* header = loop.getHeader();
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  BasicBlock* before = meeting.getParent();
  BasicBlock* after = before->splitBasicBlock(&meeting);
  SmallVector<AllocaInst*> variables;
  for (Instruction* value : collect(function)) {
    if (!isa<AllocaInst>(value) && value->isUsedOutsideOfBlock(value->getParent()))
      variables.push_back(DemoteRegToStack(*value));
  }
  for (PHINode* phi : collect<PHINode>(function)) variables.push_back(DemotePHIToStack(phi));
  llvm::erase(variables, nullptr);

  BasicBlock* failed = BasicBlock::Create(function.getContext(), "", &function);
  BasicBlock* met = BasicBlock::Create(function.getContext(), "", &function);
  BranchInst::Create(met, failed);
  before->getTerminator()->replaceSuccessorWith(after, met);
  for (BasicBlock* latch : latches) latch->getTerminator()->replaceSuccessorWith(header, failed);
  IRBuilder<> builder(met);
  PHINode* busy = builder.CreatePHI(builder.getInt1Ty(), 2);
  busy->addIncoming(builder.getTrue(), failed);
  busy->addIncoming(builder.getFalse(), before);
  builder.CreateCondBr(busy, header, after);
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

bool move_one_retry(Function& function, SmallPtrSetImpl<BasicBlock*>& done) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto outermost_first = loops.getLoopsInPreorder();
  for (const Loop* loop : reverse(outermost_first)) {
    if (!done.insert(loop->getHeader()).second) continue;
    const Addresses awaited = awaited_addresses(*loop);
    if (awaited.empty()) continue;
    auto releases = find_releases(*loop, awaited, loops, dominators);
    if (releases.empty()) releases = find_signals(*loop, awaited, loops, function);
    Instruction* meeting = releases.empty() ? nullptr : find_meeting(*loop, releases, function);
    if (meeting == nullptr || loop->contains(meeting) || passes_collective(loop->getHeader(), *meeting, false))
      continue;
    retry_at(*meeting, *loop, function);
    return true;
  }
  return false;
}

}  // namespace

void retry_locks_after_release(Function& function) {
  SmallPtrSet<BasicBlock*, 8> done;
  while (move_one_retry(function, done)) {
  }
}

}  // namespace tenon::compiler
