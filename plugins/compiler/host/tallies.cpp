// A buffer that a kernel only adds to, such as a histogram, would send its cache lines from core to core. Each thread
// tallies as much of it as its caller allows in a copy of its own, which `settle` adds to the buffer. A copy holds
// each value's difference in bits from the operation's identity, so it starts and ends as zeros.
//
//   atomicrmw add %bins[k], 1   =>   if (k < tallied) own[k] += 1; else atomicrmw add %bins[k], 1
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "common/editing.hpp"
#include "host/failures.hpp"
#include "host/lowering.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

bool find_updates(Value& pointer, SmallVectorImpl<AtomicRMWInst*>& updates) {
  return all_of(pointer.users(), [&](User* user) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return find_updates(*user, updates);
    auto* update = dyn_cast<AtomicRMWInst>(user);
    updates.push_back(update);
    return update != nullptr && update->use_empty() && update->getOrdering() == AtomicOrdering::Monotonic &&
           (update->getType()->isIntegerTy(32) || update->getType()->isIntegerTy(64));
  });
}

AtomicRMWInst::BinOp combining_operation(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update.getOperation();
}

/// What changes nothing, for the operations whose order does not matter.
std::optional<APInt> identity_of(const AtomicRMWInst& update) {
  const unsigned bits = update.getType()->getIntegerBitWidth();
  switch (combining_operation(update)) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Or:
    case AtomicRMWInst::Xor:
    case AtomicRMWInst::UMax:
      return APInt(bits, 0);
    case AtomicRMWInst::And:
    case AtomicRMWInst::UMin:
      return APInt::getAllOnes(bits);
    case AtomicRMWInst::Max:
      return APInt::getSignedMinValue(bits);
    case AtomicRMWInst::Min:
      return APInt::getSignedMaxValue(bits);
    default:
      return std::nullopt;
  }
}

/// A tally's buffer and copy, as a function finds them at its start.
class Copy {
 public:
  Copy(IRBuilder<>& builder, const Tally& tally, const sdk::Signature& signature, Value* arguments, Value* record)
      : tally_(tally),
        record_(record),
        buffer_(load_invariant(builder, builder.getPtrTy(), arguments, signature.parameters[tally.parameter].offset)),
        own_(load_invariant(builder, builder.getPtrTy(), record, offsetof(tenon_host_tally, memory))),
        element_bytes_(type()->getIntegerBitWidth() / 8),
        bytes_(
            builder.CreateAnd(load_invariant(builder, builder.getInt64Ty(), record, offsetof(tenon_host_tally, bytes)),
                              -element_bytes_)) {}

  void redirect(AtomicRMWInst& update) const {
    IRBuilder<> builder(&update);
    Value* offset = offset_of(builder, update.getPointerOperand());
    Instruction* tallied = nullptr;
    Instruction* shared = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(offset, bytes_), &update, &tallied, &shared);
    update.moveBefore(shared);
    if (may_grow()) count_miss(shared);

    builder.SetInsertPoint(tallied);
    Value* own = builder.CreatePtrAdd(own_, offset);
    Value* before = builder.CreateXor(builder.CreateLoad(type(), own), tally_.identity);
    Value* after = buildAtomicRMWValue(update.getOperation(), builder, before, update.getValOperand());
    builder.CreateStore(builder.CreateXor(after, tally_.identity), own);
  }

  void redirect_prefetch(Instruction& prefetch) const {
    if (!may_grow()) return;
    IRBuilder<> builder(&prefetch);
    Value* address = prefetch.getOperand(0);
    Value* offset = offset_of(builder, address);
    Value* own = builder.CreateAddrSpaceCast(builder.CreatePtrAdd(own_, offset), address->getType());
    prefetch.setOperand(0, builder.CreateSelect(builder.CreateICmpULT(offset, bytes_), own, address));
  }

  void settle_before(Instruction* place) const {
    IRBuilder<> builder(place);
    Value* count = builder.CreateUDiv(bytes_, builder.getInt64(element_bytes_));
    const auto [inside, index] = SplitBlockAndInsertSimpleForLoop(
        count, SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), place, false));
    builder.SetInsertPoint(inside);
    Value* own = builder.CreateGEP(type(), own_, index);
    Value* held = builder.CreateLoad(type(), own);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(held), inside, false));
    builder.CreateAtomicRMW(tally_.operation, builder.CreateGEP(type(), buffer_, index),
                            builder.CreateXor(held, tally_.identity), {}, AtomicOrdering::Monotonic);
    builder.CreateStore(Constant::getNullValue(type()), own);
  }

 private:
  [[nodiscard]] Type* type() const { return tally_.identity->getType(); }

  /// Most other updates soon change nothing, and are then plain loads, which a larger copy would not beat.
  [[nodiscard]] bool may_grow() const {
    return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Xor}, tally_.operation);
  }

  void count_miss(Instruction* place) const {
    IRBuilder<> builder(place);
    Value* missed = builder.CreatePtrAdd(record_, builder.getInt64(offsetof(tenon_host_tally, missed)));
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), missed), builder.getInt64(1)),
                        missed);
  }

  Value* offset_of(IRBuilder<>& builder, Value* address) const {
    return builder.CreateSub(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                             builder.CreatePtrToInt(buffer_, builder.getInt64Ty()));
  }

  const Tally& tally_;
  Value* record_;
  Value* buffer_;
  Value* own_;
  std::uint64_t element_bytes_;
  Value* bytes_;
};

Value* record_at(IRBuilder<>& builder, Value* records, std::size_t index) {
  return builder.CreatePtrAdd(records, builder.getInt64(index * sizeof(tenon_host_tally)));
}

}  // namespace

std::vector<Tally> mark_tallies(Function& kernel, const sdk::Signature& signature) {
  std::vector<Tally> tallies;
  for (Argument& parameter : kernel.args()) {
    SmallVector<AtomicRMWInst*> updates;
    if (signature.parameters[parameter.getArgNo()].kind != TENON_PARAMETER_BUFFER ||
        tallies.size() == TENON_HOST_TALLIES || !find_updates(parameter, updates) || updates.empty()) {
      continue;
    }
    const auto identity = identity_of(*updates[0]);
    const bool agree = all_of(updates, [&](const AtomicRMWInst* update) {
      return combining_operation(*update) == combining_operation(*updates[0]) &&
             update->getType() == updates[0]->getType();
    });
    if (!identity || !agree) continue;
    tallies.push_back({parameter.getArgNo(), combining_operation(*updates[0]),
                       ConstantInt::get(kernel.getContext(), *identity), MDNode::getDistinct(kernel.getContext(), {})});
    for (AtomicRMWInst* update : updates) update->setMetadata(tally_mark, tallies.back().mark);
  }
  return tallies;
}

Function& keep_tallies(Function& run, ArrayRef<Tally> tallies, const sdk::Signature& signature) {
  IRBuilder<> builder(run.getContext());
  Function& settle =
      *Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()}, false),
                        GlobalValue::InternalLinkage, "tenon.settle", run.getParent());
  Instruction* end = ReturnInst::Create(run.getContext(), BasicBlock::Create(run.getContext(), "", &settle));
  for (const auto& [index, tally] : enumerate(tallies)) {
    builder.SetInsertPoint(end);
    Copy(builder, tally, signature, settle.getArg(0), record_at(builder, settle.getArg(1), index)).settle_before(end);

    builder.SetInsertPoint(run.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* records =
        load_status_field(builder, run.getArg(5), builder.getPtrTy(), offsetof(tenon_host_status, tallies));
    const Copy copy(builder, tally, signature, run.getArg(1), record_at(builder, records, index));
    for (Instruction* marked : collect(run)) {
      if (marked->getMetadata(tally_mark) != tally.mark) continue;
      auto* update = dyn_cast<AtomicRMWInst>(marked);
      update != nullptr ? copy.redirect(*update) : copy.redirect_prefetch(*marked);
    }
  }
  return settle;
}

}  // namespace tenon::compiler::host
