// On a GPU, a warp may wait in a loop for another warp of its block. Here one thread runs the whole block, so such a
// loop lets the other warps run in each iteration. barriers.cpp and group_loop.cpp do the switching.
//
//   while (!*flag) {}   =>   do { yield(); } while (!*flag);
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "common/loops.hpp"
#include "common/program.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// An exchange that expects what it last saw fails only when another has succeeded, so it waits for nobody.
bool is_lock_free_retry(const Instruction& access, const Loop& loop) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  return exchange != nullptr && flows_into(access, loop, [&](const Use& use) {
           return use.getUser() == exchange && use.get() == exchange->getCompareOperand();
         });
}

bool may_wait(const Loop& loop, ScalarEvolution& evolution) {
  const bool is_counted = !isa<SCEVCouldNotCompute>(evolution.getSymbolicMaxBackedgeTakenCount(&loop));
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& access) {
      return sees_others(access) && !isa<AllocaInst>(getUnderlyingObject(access.getOperand(0))) &&
             (is_counted ? decides_exit(access, loop) : !access.use_empty()) && !is_lock_free_retry(access, loop);
    });
  });
}

}  // namespace

SmallVector<BasicBlock*> find_waiting_loops(Function& function) {
  SmallVector<BasicBlock*> headers;
  // OpenCL promises no work-item that another will go on.
  if (function.getParent()->getModuleFlag(cuda_flag) == nullptr) return headers;
  LoopAnalyses analyses(function);
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (may_wait(*loop, analyses.evolution)) headers.push_back(loop->getHeader());
  }
  return headers;
}

void emit_yield(IRBuilder<>& builder) {
  builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(barrier_name, builder.getVoidTy()))
      ->addFnAttr(Attribute::get(builder.getContext(), yield_mark));
}

void yield_in_waiting_loops(Function& item) {
  for (BasicBlock* header : find_waiting_loops(item)) {
    IRBuilder<> builder(header->getFirstNonPHI());
    emit_yield(builder);
  }
}

}  // namespace tenon::compiler::host
