// Finds the shapes by iterating from "all uniform" to a fixed point. A branch on a value that is not the same for the
// whole tile makes the phis vary wherever its paths meet again.
#include "vectorizer/shapes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

#include <utility>

namespace tenon::compiler {
using namespace llvm;

namespace {

bool is_unlikely_side(const BasicBlock& block) {
  const BasicBlock* before = block.getSinglePredecessor();
  SmallVector<std::uint32_t> weights;
  if (before == nullptr || !extractBranchWeights(*before->getTerminator(), weights) || weights.size() != 2)
    return false;
  const unsigned side = before->getTerminator()->getSuccessor(0) == &block ? 0 : 1;
  return weights[side] < weights[1 - side] / 100;
}

}  // namespace

Shapes::Shapes(Function& function, const Seeds& seeds, const Tile& tile)
    : dominators_(function), loops_(dominators_), tile_(tile), has_rows_(!seeds.along_y.empty()) {
  append_range(order_, ReversePostOrderTraversal<Function*>(&function));
  for (const BasicBlock* block : drop_begin(order_)) {
    if (is_unlikely_side(*block) || is_rare(dominators_.getNode(block)->getIDom()->getBlock())) rare_.insert(block);
  }
  for (const auto& [seed, zeros] : seeds.along_x) {
    shapes_[seed] = {.kind = Shape::strided, .stride = 1};
    zero_bits_[seed] = zeros;
  }
  for (const Argument* seed : seeds.along_y) shapes_[seed] = {.by_row = true};
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : order_) {
      for (const Instruction& instruction : *block) changed |= update(instruction);
    }
  }
}

Shape Shapes::with_offsets(Shape shape, const Offsets& offsets) const {
  shape.stride = offsets[1];
  if (any_of(seq<unsigned>(offsets.size()), [&](unsigned lane) { return shape.distance(0, lane) != offsets[lane]; })) {
    shape.stride = 0;
    shape.irregular = ArrayRef(offsets).copy(offsets_);
  }
  const bool is_uniform = shape.stride == 0 && shape.irregular.empty() && !shape.guarded && !shape.may_wrap;
  shape.kind = is_uniform ? Shape::uniform : Shape::strided;
  return shape;
}

bool Shapes::update(const Instruction& instruction) {
  if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
    if (branch->isUnconditional() || of(branch->getCondition()).is_scalar()) return false;
    if (!divergent_branches_.insert(branch->getParent()).second) return false;
    spread_divergence({branch->getSuccessor(0), branch->getSuccessor(1)}, loops_.getLoopFor(branch->getParent()));
    return true;
  }
  const auto* phi = dyn_cast<PHINode>(&instruction);
  Shape shape = phi != nullptr ? of_phi(*phi) : infer_shape(instruction, *this);
  const auto [known, is_new] = shapes_.try_emplace(&instruction, shape);
  if (is_new) return true;
  if (known->second.kind == Shape::varying) shape = {.kind = Shape::varying, .by_row = shape.by_row};
  shape.by_row |= known->second.by_row;
  return std::exchange(known->second, shape) != shape;
}

Shape Shapes::of_phi(const PHINode& phi) const {
  if (is_divergent(phi.getParent())) return {.kind = Shape::varying, .by_row = has_rows_};
  Shape merged;
  bool is_first = true;
  for (const Value* incoming : phi.incoming_values()) {
    if (isa<Instruction>(incoming) && !shapes_.contains(incoming)) continue;
    const Shape shape = of(incoming);
    const bool agrees =
        std::exchange(is_first, false) || (merged.stride == shape.stride && merged.irregular == shape.irregular);
    merged.kind = std::max(merged.kind, agrees ? shape.kind : Shape::varying);
    merged.by_row |= shape.by_row;
    merged.guarded |= shape.guarded;
    merged.may_wrap |= shape.may_wrap;
    merged.stride = shape.stride;
    merged.irregular = shape.irregular;
  }
  return merged.kind == Shape::varying ? Shape{.kind = Shape::varying, .by_row = merged.by_row} : merged;
}

// Each start gives its name to the paths through it, within one iteration of `loop`. A block that two names reach is a
// join, and passes on its own name. The loop is divergent if more than one name reaches its back edge and its exits.
void Shapes::spread_divergence(ArrayRef<BasicBlock*> starts, const Loop* loop) {
  DenseMap<const BasicBlock*, const BasicBlock*> names;
  SmallPtrSet<const BasicBlock*, 4> names_at_end;
  const auto arrive = [&](const BasicBlock* block, const BasicBlock* name) {
    if (loop != nullptr && (block == loop->getHeader() || !loop->contains(block))) {
      names_at_end.insert(name);
    } else if (const auto [known, is_new] = names.try_emplace(block, name); known->second != name) {
      joins_.insert(block);
      known->second = block;
    }
  };

  // A start's first name stands for its edge, so that a path from another start makes it a join.
  for (const BasicBlock* start : starts) arrive(start, start);
  for (const BasicBlock* block : order_) {
    const BasicBlock* name = names.lookup(block);
    if (name == nullptr) continue;
    for (const BasicBlock* next : successors(block)) {
      const bool is_inner_back_edge = dominators_.dominates(next, block) && loops_.getLoopFor(next) != loop;
      if (!is_inner_back_edge) arrive(next, name);
    }
  }

  if (names_at_end.size() < 2 || !divergent_loops_.insert(loop).second) return;
  SmallVector<BasicBlock*> exits;
  loop->getUniqueExitBlocks(exits);
  joins_.insert(exits.begin(), exits.end());
  if (exits.size() > 1) spread_divergence(exits, loop->getParentLoop());
}

}  // namespace tenon::compiler
