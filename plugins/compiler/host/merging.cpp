// Moves stores to one address out of the branches that make them, to where those meet. A tile then stores once, and
// most often without a mask.
//
//   if (solid) out[i] = a; else out[i] = b;   =>   out[i] = solid ? a : b;
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "host/lowering.hpp"
#include "host/recomputing.hpp"
#include "vectorizer/access_groups.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// Bounds the time that the search takes.
constexpr std::size_t most_addresses = 256;

struct Merge {
  SmallVector<StoreInst*, 2> stores;
  BasicBlock* meeting = nullptr;
  Value* address = nullptr;
  Instruction* place = nullptr;  ///< In the meeting block, after the address.
};

/// Null unless it is a later block of the same iteration.
BasicBlock* meeting_of(ArrayRef<StoreInst*> stores, const PostDominatorTree& post_dominators, const LoopInfo& loops) {
  BasicBlock* meeting = stores[0]->getParent();
  for (StoreInst* store : stores) {
    if (meeting != nullptr) meeting = post_dominators.findNearestCommonDominator(meeting, store->getParent());
  }
  const auto comes_before = [&](const StoreInst* store) {
    return store->getParent() != meeting && loops.getLoopFor(store->getParent()) == loops.getLoopFor(meeting);
  };
  return meeting != nullptr && !loops.isLoopHeader(meeting) && all_of(stores, comes_before) ? meeting : nullptr;
}

bool can_wait(const Merge& merge, const LoopInfo& loops, const Distances& distances) {
  const auto is_harmless = [&](Instruction& other) {
    if (!other.mayReadOrWriteMemory() || is_contained(merge.stores, &other)) return true;
    return is_plain_access(other) && !distances.may_overlap(*merge.stores[0], other);
  };
  const Loop* loop = loops.getLoopFor(merge.meeting);
  df_iterator_default_set<BasicBlock*> seen;
  seen.insert(merge.meeting);
  for (StoreInst* store : merge.stores) {
    if (!all_of(make_range(store->getIterator(), store->getParent()->end()), is_harmless)) return false;
    for (BasicBlock* next : successors(store->getParent())) {
      for (BasicBlock* block : depth_first_ext(next, seen)) {
        const bool ends_iteration = loop != nullptr && (block == loop->getHeader() || !loop->contains(block));
        if (ends_iteration || !all_of(*block, is_harmless)) return false;
      }
    }
  }
  return true;
}

/// Leaves variables for LLVM to turn into phis.
void store_at_meeting(const Merge& merge) {
  Instruction& place = *merge.place;
  StoreInst& first = *merge.stores[0];
  Type* type = first.getValueOperand()->getType();
  IRBuilder<> builder(&place.getFunction()->getEntryBlock().front());
  Value* value = builder.CreateAlloca(type);
  Value* is_due = builder.CreateAlloca(builder.getInt1Ty());
  builder.CreateStore(builder.getFalse(), is_due);

  builder.SetInsertPoint(&place);
  Value* condition = builder.CreateLoad(builder.getInt1Ty(), is_due);
  builder.CreateStore(builder.getFalse(), is_due);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, &place, false));
  const auto alignments = map_range(merge.stores, [](const StoreInst* store) { return store->getAlign(); });
  builder.CreateAlignedStore(builder.CreateLoad(type, value), merge.address, *min_element(alignments))
      ->copyMetadata(first, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  for (StoreInst* store : merge.stores) {
    builder.SetInsertPoint(store);
    builder.CreateStore(store->getValueOperand(), value);
    builder.CreateStore(builder.getTrue(), is_due);
  }
}

}  // namespace

bool merge_stores(Function& item, bool small_objects) {
  LoopAnalyses analyses(item);
  // In a cycle that is no loop, an address could change unnoticed.
  if (ReversePostOrderTraversal order(&item); containsIrreducibleCFG<BasicBlock*>(order, analyses.loops)) return false;
  const PostDominatorTree post_dominators(item);
  const Distances distances(analyses.evolution, small_objects);
  MapVector<std::pair<const SCEV*, Type*>, Merge> by_address;
  for (StoreInst* store : collect<StoreInst>(item)) {
    if (!store->isSimple() || !analyses.dominators.isReachableFromEntry(store->getParent())) continue;
    by_address[{analyses.evolution.getSCEV(store->getPointerOperand()), store->getValueOperand()->getType()}]
        .stores.push_back(store);
  }
  by_address.remove_if([](const auto& entry) { return entry.second.stores.size() < 2; });
  if (by_address.size() > most_addresses) return false;

  SmallVector<Merge> merges;
  for (auto& [address, merge] : by_address) {
    merge.meeting = meeting_of(merge.stores, post_dominators, analyses.loops);
    if (merge.meeting == nullptr || !can_wait(merge, analyses.loops, distances)) continue;
    const Recomputer recomputer(
        [&, meeting = merge.meeting](const Instruction& value) {
          return analyses.dominators.properlyDominates(value.getParent(), meeting);
        },
        Recomputer::Promises::dropped);
    if (!recomputer.is_cheap(merge.stores[0]->getPointerOperand())) continue;
    IRBuilder<> builder(merge.meeting->getFirstNonPHI());
    merge.address = recomputer.recompute(merge.stores[0]->getPointerOperand(), builder);
    merge.place = &*builder.GetInsertPoint();
    merges.push_back(merge);
  }
  for_each(merges, store_at_meeting);
  // One of these may be another merge's place.
  for (const Merge& merge : merges) {
    for (StoreInst* store : merge.stores) store->eraseFromParent();
  }
  return !merges.empty();
}

}  // namespace tenon::compiler::host
