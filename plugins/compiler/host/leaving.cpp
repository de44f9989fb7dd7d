// Moves a store to a private array back into the loop that found its index. There all lanes have the same index, and
// after the loop each has its own.
//
//   for (; j > 0 && a[j - 1] > v; --j) ...        for (;; --j) {
//   a[j] = v;                                =>     if (j == 0 || a[j - 1] <= v) { a[j] = v; break; }
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "host/lowering.hpp"
#include "host/recomputing.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// A block that only hands on what a loop has left.
bool is_bare_exit(const BasicBlock& block, const Shapes& shapes) {
  return block.getFirstNonPHI() == block.getTerminator() && block.getSingleSuccessor() != nullptr &&
         all_of(predecessors(&block), [&](const BasicBlock* before) {
           const Loop* loop = shapes.loops().getLoopFor(before);
           return loop != nullptr && !loop->contains(&block);
         });
}

bool is_join(const BasicBlock& block, const Shapes& shapes) {
  return isa<PHINode>(block.front()) && !shapes.loops().isLoopHeader(&block) &&
         all_of(predecessors(&block), [&](const BasicBlock* before) { return count(successors(before), &block) == 1; });
}

Recomputer recomputer_for(const BasicBlock& block) {
  return {[&](const Instruction& value) { return value.getParent() != &block || isa<PHINode>(value); },
          Recomputer::Promises::kept};
}

/// Whether it would be the same for all lanes that come by one edge in one iteration.
bool is_steady(const Value* value, const BasicBlock& block, const Shapes& shapes) {
  const auto* instruction = dyn_cast<Instruction>(value);
  const bool is_traced =
      instruction != nullptr && (instruction->getParent() == &block ||
                                 (isa<PHINode>(value) && is_contained(predecessors(&block), instruction->getParent()) &&
                                  is_bare_exit(*instruction->getParent(), shapes)));
  if (!is_traced) return shapes.of(value).kind != Shape::varying;
  return all_of(instruction->operand_values(), [&](const Value* operand) { return is_steady(operand, block, shapes); });
}

bool is_worth_moving(const StoreInst& store, const Shapes& shapes) {
  const BasicBlock& block = *store.getParent();
  const Value* address = store.getPointerOperand();
  const Recomputer recomputer = recomputer_for(block);
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects);
  return all_of(objects, IsaPred<AllocaInst>) && shapes.of(address).kind == Shape::varying && is_join(block, shapes) &&
         recomputer.is_cheap(address) && recomputer.is_cheap(store.getValueOperand()) &&
         is_steady(address, block, shapes);
}

void store_on_each_edge(StoreInst& store, const SmallPtrSetImpl<BasicBlock*>& bare_exits) {
  BasicBlock& block = *store.getParent();
  for (BasicBlock* before : to_vector(predecessors(&block))) {
    auto* branch = cast<BranchInst>(before->getTerminator());
    IRBuilder<> builder(branch);
    if (branch->isConditional()) {
      Value* taken =
          branch->getSuccessor(0) == &block ? branch->getCondition() : builder.CreateNot(branch->getCondition());
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(taken, branch, false));
    }
    auto* copy = cast<StoreInst>(store.clone());
    for (Use& operand : copy->operands()) {
      operand = recomputer_for(block).recompute(
          operand, builder, [&](Value* value) { return value->DoPHITranslation(&block, branch->getParent()); });
    }
    builder.Insert(copy)->setMetadata(eager_mark, MDNode::get(copy->getContext(), {}));
    if (branch->isUnconditional() && bare_exits.contains(before)) store_on_each_edge(*copy, bare_exits);
  }
  store.eraseFromParent();
}

}  // namespace

bool store_while_leaving(Function& item, const Shapes& shapes) {
  SmallPtrSet<BasicBlock*, 8> bare_exits;
  SmallVector<StoreInst*> stores;
  for (BasicBlock& block : item) {
    if (is_bare_exit(block, shapes)) bare_exits.insert(&block);
    for (Instruction& instruction : block) {
      if (!instruction.mayReadOrWriteMemory()) continue;
      auto* store = dyn_cast<StoreInst>(&instruction);
      if (store == nullptr || !store->isSimple() || !is_worth_moving(*store, shapes)) break;
      stores.push_back(store);
    }
  }
  for (StoreInst* store : stores) store_on_each_edge(*store, bare_exits);
  return !stores.empty();
}

}  // namespace tenon::compiler::host
