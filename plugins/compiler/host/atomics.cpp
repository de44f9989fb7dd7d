// Takes locked instructions out of the common uses of atomics.
//
//   do old = *p; while (cmpxchg(p, old, old + x) != old)   =>   atomicrmw fadd p, x
//   atomicrmw max p, x                                     =>   if (*p < x) atomicrmw max p, x
//   cmpxchg p, expected, x                                 =>   if (*p == expected) cmpxchg p, expected, x
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;
using namespace PatternMatch;

namespace {

Value* without_bitcast(Value* value) {
  return isa<BitCastInst>(value) ? cast<BitCastInst>(value)->getOperand(0) : value;
}

/// Whether the loop ends exactly when the exchange succeeds.
bool ends_on_success(const Loop& loop, AtomicCmpXchgInst& exchange) {
  const auto* branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  if (branch == nullptr || branch->isUnconditional()) return false;
  const bool leaves_if_true = !loop.contains(branch->getSuccessor(0));
  if (match(branch->getCondition(), m_ExtractValue<1>(m_Specific(&exchange)))) return leaves_if_true;
  ICmpInst::Predicate test{};
  return match(branch->getCondition(),
               m_c_ICmp(test, m_ExtractValue<0>(m_Specific(&exchange)), m_Specific(exchange.getCompareOperand()))) &&
         test == (leaves_if_true ? ICmpInst::ICMP_EQ : ICmpInst::ICMP_NE);
}

/// Whether a guess that was wrong is followed by what the address held.
bool follows_memory(Value* guess, const Loop& loop, AtomicCmpXchgInst& exchange) {
  if (const auto* load = dyn_cast<LoadInst>(guess))
    return loop.contains(load) && load->getPointerOperand() == exchange.getPointerOperand();
  const auto* phi = dyn_cast<PHINode>(guess);
  return phi != nullptr && loop.contains(phi) &&
         match(without_bitcast(phi->getIncomingValueForBlock(loop.getHeader())),
               m_ExtractValue<0>(m_Specific(&exchange)));
}

/// The loop's one exchange, if all else in it is arithmetic on the guess that the exchange tests.
AtomicCmpXchgInst* only_exchange(const Loop& loop) {
  BasicBlock& body = *loop.getHeader();
  const auto found = find_if(body, IsaPred<AtomicCmpXchgInst>);
  if (loop.getNumBlocks() > 1 || found == body.end()) return nullptr;
  auto* exchange = cast<AtomicCmpXchgInst>(found);
  Value* guess = without_bitcast(exchange->getCompareOperand());
  const bool is_pure =
      follows_memory(guess, loop, *exchange) && all_of(body, [&](const Instruction& other) {
        return &other == exchange || &other == guess || (!isa<PHINode>(other) && !other.mayReadOrWriteMemory());
      });
  return is_pure && loop.isLoopInvariant(exchange->getPointerOperand()) && ends_on_success(loop, *exchange) ? exchange
                                                                                                            : nullptr;
}

/// The guess becomes what the update found, so the loop ends in its first iteration.
void replace_by_update(const Loop& loop, AtomicCmpXchgInst& exchange) {
  auto* guess = cast<Instruction>(without_bitcast(exchange.getCompareOperand()));
  auto* sum = dyn_cast<BinaryOperator>(without_bitcast(exchange.getNewValOperand()));
  if (sum == nullptr || !is_contained({Instruction::FAdd, Instruction::FSub}, sum->getOpcode())) return;
  const unsigned guessed = sum->isCommutative() && without_bitcast(sum->getOperand(1)) == guess ? 1 : 0;
  Value* term = sum->getOperand(1 - guessed);
  if (without_bitcast(sum->getOperand(guessed)) != guess || !loop.isLoopInvariant(term) ||
      term->getType()->isVectorTy())
    return;

  IRBuilder<> builder(loop.getHeader()->getFirstNonPHI());
  builder.SetCurrentDebugLocation(exchange.getDebugLoc());
  Value* old =
      builder.CreateAtomicRMW(sum->isCommutative() ? AtomicRMWInst::FAdd : AtomicRMWInst::FSub,
                              exchange.getPointerOperand(), term, exchange.getAlign(), exchange.getSuccessOrdering());
  Value* bits = builder.CreateBitCast(old, exchange.getCompareOperand()->getType());
  Value* result = builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(exchange.getType()), bits, 0),
                                            builder.getTrue(), 1);
  replace(*guess, builder.CreateBitCast(old, guess->getType()));
  replace(exchange, result);
}

/// `would_change` tests what a load found. The load stands for the atomic where that would only have read too.
void guard_by_load(Instruction& atomic, Type* type, function_ref<Value*(IRBuilder<>&, Value* seen)> would_change,
                   function_ref<Value*(IRBuilder<>&, Value* seen)> unchanged) {
  IRBuilder<> builder(&atomic);
  LoadInst* seen = builder.CreateLoad(type, atomic.getOperand(0));
  seen->setAtomic(AtomicOrdering::Monotonic);
  Value* otherwise = unchanged(builder, seen);
  Instruction* locked = SplitBlockAndInsertIfThen(would_change(builder, seen), &atomic, false);
  PHINode* result = IRBuilder<>(&atomic).CreatePHI(atomic.getType(), 2);
  atomic.replaceAllUsesWith(result);
  atomic.moveBefore(locked);
  result->addIncoming(otherwise, seen->getParent());
  result->addIncoming(&atomic, locked->getParent());
}

}  // namespace

bool recognize_float_updates(Function& item) {
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  bool found = false;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (AtomicCmpXchgInst* exchange = only_exchange(*loop)) {
      replace_by_update(*loop, *exchange);
      found = true;
    }
  }
  return found;
}

void skip_idle_atomics(Function& run) {
  for (AtomicRMWInst* update : collect<AtomicRMWInst>(run)) {
    using Update = AtomicRMWInst;
    if (update->getOrdering() != AtomicOrdering::Monotonic ||
        !is_contained({Update::Min, Update::Max, Update::UMin, Update::UMax, Update::And, Update::Or},
                      update->getOperation()))
      continue;
    guard_by_load(
        *update, update->getType(),
        [&](IRBuilder<>& builder, Value* seen) {
          return builder.CreateICmpNE(
              buildAtomicRMWValue(update->getOperation(), builder, seen, update->getValOperand()), seen);
        },
        [](IRBuilder<>& /*builder*/, Value* seen) { return seen; });
  }
  for (AtomicCmpXchgInst* exchange : collect<AtomicCmpXchgInst>(run)) {
    Value* expected = exchange->getCompareOperand();
    // One that expects what it has just read will seldom fail.
    if (exchange->getMergedOrdering() != AtomicOrdering::Monotonic || !isa<Constant>(expected)) continue;
    guard_by_load(
        *exchange, expected->getType(),
        [&](IRBuilder<>& builder, Value* seen) { return builder.CreateICmpEQ(seen, expected); },
        [&](IRBuilder<>& builder, Value* seen) {
          return builder.CreateInsertValue(Constant::getNullValue(exchange->getType()), seen, 0);
        });
  }
}

}  // namespace tenon::compiler::host
