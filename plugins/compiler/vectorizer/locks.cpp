// In lockstep, a work-item that takes a lock would wait at the end of the spin loop for the others, which wait for the
// lock. So those that fail try again only after the place where the lock is released.
//
//   while (cmpxchg(lock)) {}  work();  xchg(lock);   =>   do { if (!(busy = cmpxchg(lock))) { work(); xchg(lock); } }
//   while (busy);
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "common/passes.hpp"
#include "common/primitives.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

bool decides_exit(const Value& value, const Loop& loop, unsigned depth = 0) {
  return depth < 6 && any_of(
                          value.users(),
                          [&](const User* user) {
                            const auto* next = cast<Instruction>(user);
                            return loop.contains(next) && (next->isTerminator() ? loop.isLoopExiting(next->getParent())
                                                                                : decides_exit(*next, loop, depth + 1));
                          });
}

/// The address that each iteration looks at in the same way, so that only another work-item can end the loop.
Value* awaited_address(Instruction& access, const Loop& loop) {
  const auto* update = dyn_cast<AtomicRMWInst>(&access);
  const bool counts = update != nullptr &&
                      is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) &&
                      update->getValOperand() != Constant::getNullValue(update->getType());
  const bool looks =
      (access.isAtomic() || access.isVolatile()) && isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(access);
  return looks && !counts && loop.hasLoopInvariantOperands(&access) && decides_exit(access, loop) ? access.getOperand(0)
                                                                                                  : nullptr;
}

/// The first write to that address on each way out of the loop, within the loop around it.
SmallVector<Instruction*> find_releases(const Loop& loop, const LoopInfo& loops, const DominatorTree& dominators) {
  SmallPtrSet<const Value*, 2> locks;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& access : *block) locks.insert(awaited_address(access, loop));
  }
  const auto releases_lock = [&](Instruction& write) {
    if (!isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(write)) return false;
    return locks.contains(write.getOperand(isa<StoreInst>(write) ? 1 : 0));
  };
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

/// Whether the way there holds a barrier or a warp operation, which work-items must reach together.
bool passes_collective(BasicBlock* start, const Instruction& meeting) {
  SmallPtrSet<BasicBlock*, 16> seen{start};
  for (SmallVector<BasicBlock*> pending{start}; !pending.empty();) {
    BasicBlock* block = pending.pop_back_val();
    for (const Instruction& instruction : *block) {
      if (&instruction == &meeting) break;
      if (is_call_to(instruction, barrier_name) || (isa<CallInst>(instruction) && needs_lockstep(instruction)))
        return true;
      if (!instruction.isTerminator()) continue;
      copy_if(successors(block), std::back_inserter(pending),
              [&](BasicBlock* next) { return seen.insert(next).second; });
    }
  }
  return false;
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
    const auto releases = find_releases(*loop, loops, dominators);
    Instruction* meeting = releases.empty() ? nullptr : find_meeting(*loop, releases, function);
    if (meeting == nullptr || loop->contains(meeting) || passes_collective(loop->getHeader(), *meeting)) continue;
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
