// Gives a loop a counter of its own where all work-items run it equally often, but its test does not show that.
//
//   for (i = id * 64; i < id * 64 + 64; ++i)   =>   for (i = id * 64, k = 0; k < 64; ++i, ++k)
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "common/loops.hpp"
#include "host/lowering.hpp"
#include "vectorizer/shapes.hpp"

namespace tenon::compiler::host {
using namespace llvm;

void count_equal_loops(Function& item, const Shapes& shapes) {
  LoopAnalyses analyses(item);
  ScalarEvolution& evolution = analyses.evolution;
  SmallVector<std::pair<Loop*, Value*>> counted;
  SCEVExpander expander(evolution, item.getDataLayout(), "");
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    BasicBlock* latch = loop->getLoopLatch();
    if (latch == nullptr || loop->getExitingBlock() != latch || loop->getLoopPreheader() == nullptr ||
        shapes.of(cast<BranchInst>(latch->getTerminator())->getCondition()).is_scalar()) {
      continue;
    }
    const SCEV* repeats = evolution.getBackedgeTakenCount(loop);
    if (isa<SCEVCouldNotCompute>(repeats)) continue;
    if (const ConstantRange range = evolution.getUnsignedRange(repeats); range.isSingleElement()) {
      repeats = evolution.getConstant(range.getLower());
    }
    const bool differs = SCEVExprContains(repeats, [&](const SCEV* term) {
      return isa<SCEVAddRecExpr>(term) ||
             (isa<SCEVUnknown>(term) && !shapes.of(cast<SCEVUnknown>(term)->getValue()).is_scalar());
    });
    Instruction* before = loop->getLoopPreheader()->getTerminator();
    if (!differs && expander.isSafeToExpandAt(repeats, before)) {
      counted.emplace_back(loop, expander.expandCodeFor(repeats, repeats->getType(), before));
    }
  }
  for (const auto& [loop, repeats] : counted) {
    PHINode* left = IRBuilder<>(&loop->getHeader()->front()).CreatePHI(repeats->getType(), 2);
    auto* again = cast<BranchInst>(loop->getLoopLatch()->getTerminator());
    IRBuilder<> builder(again);
    left->addIncoming(repeats, loop->getLoopPreheader());
    left->addIncoming(builder.CreateSub(left, ConstantInt::get(left->getType(), 1)), loop->getLoopLatch());
    again->setCondition(again->getSuccessor(0) == loop->getHeader() ? builder.CreateIsNotNull(left)
                                                                    : builder.CreateIsNull(left));
  }
}

}  // namespace tenon::compiler::host
