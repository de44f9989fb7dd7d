// The parts of checked mode that catch a work-item that does not get on: an endless loop, or a barrier left out.
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <array>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "common/places.hpp"
#include "common/program.hpp"
#include "host/failures.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

constexpr std::uint32_t iterations_between_polls = 1U << 14;
/// A nest of loops that ends within so many iterations needs no count, and stays free to be unrolled.
constexpr std::uint64_t brief_iterations = 256;

/// Of the loop and those within it, or more than brief_iterations.
std::uint64_t most_iterations(const Loop& loop, ScalarEvolution& evolution) {
  std::uint64_t each = 1;
  for (const Loop* inner : loop) each += most_iterations(*inner, evolution);
  const std::uint64_t trips = evolution.getSmallConstantMaxTripCount(&loop);
  return trips == 0 ? brief_iterations + 1 : std::min(trips * each, brief_iterations + 1);
}

SmallVector<BasicBlock*> headers_of_long_loops(Function& kernel) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(kernel, back_edges);
  LoopAnalyses analyses(kernel);
  SmallVector<BasicBlock*> headers;
  for (BasicBlock& block : kernel) {
    const bool is_brief = analyses.loops.isLoopHeader(&block) &&
                          most_iterations(*analyses.loops.getLoopFor(&block), analyses.evolution) <= brief_iterations;
    if (!is_brief && is_contained(make_second_range(back_edges), &block)) headers.push_back(&block);
  }
  return headers;
}

}  // namespace

void poll_in_loops(Function& kernel) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* interval = builder.getInt32(iterations_between_polls);
  AllocaInst* counter = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(interval, counter);
  for (BasicBlock* header : headers_of_long_loops(kernel)) {
    Instruction* top = header->getFirstNonPHI();
    builder.SetInsertPoint(top);
    Value* left = builder.CreateSub(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
    builder.CreateStore(left, counter);
    Instruction* polled = SplitBlockAndInsertIfThen(builder.CreateIsNull(left), top, false,
                                                    MDBuilder(kernel.getContext()).createUnlikelyBranchWeights());
    builder.SetInsertPoint(polled);
    builder.CreateStore(interval, counter);
    ReplaceInstWithInst(SplitBlockAndInsertIfThen(should_stop(builder, status_in_kernel(builder)), polled, true),
                        ReturnInst::Create(kernel.getContext()));
  }
}

/// The group's loop compares whole tiles. Inside a warp that runs in lockstep, work-items at different barriers pass
/// them one after the other, so the later ones find that the group has passed more barriers than they have.
void count_barriers(Function& kernel) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto local_variable = [&](Type* type) {
    return new GlobalVariable(*kernel.getParent(), type, false, GlobalValue::InternalLinkage, UndefValue::get(type), "",
                              nullptr, GlobalValue::NotThreadLocal, local_space);
  };
  Type* number = builder.getInt32Ty();
  const std::array<Value*, 2> counts{builder.CreateAlloca(number), local_variable(number)};
  Value* last_place = local_variable(builder.getPtrTy());
  for (Value* count : counts) builder.CreateStore(builder.getInt32(0), count);
  for (CallInst* barrier : collect<CallInst>(kernel)) {
    if (!is_call_to(*barrier, barrier_name)) continue;
    builder.SetInsertPoint(barrier);
    Value* own = builder.CreateLoad(number, counts[0]);
    Instruction* end = SplitBlockAndInsertIfThen(
        builder.CreateICmpNE(own, builder.CreateLoad(number, counts[1], /*isVolatile=*/true)), barrier, true);
    builder.SetInsertPoint(end);
    fail_work_item(builder, builder.CreateGlobalString(place_of(*barrier)),
                   "waits at a barrier, but others of its group went past the one at %s without it",
                   builder.CreateLoad(builder.getPtrTy(), last_place, /*isVolatile=*/true));
    end->eraseFromParent();
    builder.SetInsertPoint(barrier->getNextNode());
    for (Value* count : counts) builder.CreateStore(builder.CreateAdd(own, builder.getInt32(1)), count);
    builder.CreateStore(builder.CreateGlobalString(place_of(*barrier)), last_place);
  }
}

}  // namespace tenon::compiler::host
