// A buffer that a kernel only adds to, such as a histogram, would send its cache lines from core to core. Each thread
// tallies the start of it in a copy of its own, and adds that to the buffer after its last group.
//
//   atomicrmw add %bins[k], 1   =>   if (k < 4096) own[k] += 1; else atomicrmw add %bins[k], 1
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

constexpr std::uint64_t tallied_bytes = 16U << 10;
constexpr std::size_t most_tallies = 4;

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

void redirect(AtomicRMWInst& update, Value* buffer, Value* own) {
  IRBuilder<> builder(&update);
  Value* offset = builder.CreateSub(builder.CreatePtrToInt(update.getPointerOperand(), builder.getInt64Ty()),
                                    builder.CreatePtrToInt(buffer, builder.getInt64Ty()));
  Instruction* tallied = nullptr;
  Instruction* shared = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(offset, builder.getInt64(tallied_bytes)), &update, &tallied,
                                &shared);
  update.moveBefore(shared);
  builder.SetInsertPoint(tallied);
  lowerAtomicRMWInst(builder.CreateAtomicRMW(update.getOperation(), builder.CreatePtrAdd(own, offset),
                                             update.getValOperand(), {}, update.getOrdering()));
}

/// Emits a loop before `place` over at least one element.
void for_each_element(Instruction* place, Value* count, function_ref<void(IRBuilder<>&, Value* index)> body) {
  const auto [inside, index] = SplitBlockAndInsertSimpleForLoop(count, place);
  IRBuilder<> builder(inside);
  body(builder, index);
}

}  // namespace

std::vector<Tally> mark_tallies(Function& kernel, const sdk::Signature& signature) {
  std::vector<Tally> tallies;
  for (Argument& parameter : kernel.args()) {
    SmallVector<AtomicRMWInst*> updates;
    if (signature.parameters[parameter.getArgNo()].kind != TENON_PARAMETER_BUFFER || tallies.size() == most_tallies ||
        !find_updates(parameter, updates) || updates.empty()) {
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

void keep_tally(Function& run, const Tally& tally, const sdk::Signature& signature) {
  const std::vector<AtomicRMWInst*> updates = collect<AtomicRMWInst>(run);
  IRBuilder<> start(&*run.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type* type = tally.identity->getType();
  const std::uint64_t element_bytes = type->getIntegerBitWidth() / 8;
  Value* own =
      IRBuilder<>(&run.getEntryBlock().front()).CreateAlloca(ArrayType::get(type, tallied_bytes / element_bytes));
  Value* buffer = load_invariant(start, start.getPtrTy(), run.getArg(1), signature.parameters[tally.parameter].offset);
  Value* sizes = load_status_field(start, run.getArg(5), start.getPtrTy(), offsetof(tenon_host_status, buffer_bytes));
  Value* bytes = load_invariant(start, start.getInt64Ty(), sizes, tally.parameter * sizeof(std::uint64_t));
  bytes = start.CreateBinaryIntrinsic(Intrinsic::umin, bytes, start.getInt64(tallied_bytes));
  bytes = start.CreateBinaryIntrinsic(Intrinsic::umax, bytes, start.getInt64(element_bytes));
  Value* count = start.CreateUDiv(bytes, start.getInt64(element_bytes));
  for_each_element(&*start.GetInsertPoint(), count, [&](IRBuilder<>& builder, Value* index) {
    builder.CreateStore(tally.identity, builder.CreateGEP(type, own, index));
  });

  for (AtomicRMWInst* update : updates) {
    if (update->getMetadata(tally_mark) == tally.mark) redirect(*update, buffer, own);
  }
  for (ReturnInst* end : collect<ReturnInst>(run)) {
    for_each_element(end, count, [&](IRBuilder<>& builder, Value* index) {
      Value* total = builder.CreateLoad(type, builder.CreateGEP(type, own, index));
      builder.SetInsertPoint(
          SplitBlockAndInsertIfThen(builder.CreateICmpNE(total, tally.identity), builder.GetInsertPoint(), false));
      builder.CreateAtomicRMW(tally.operation, builder.CreateGEP(type, buffer, index), total, {},
                              AtomicOrdering::Monotonic);
    });
  }
}

}  // namespace tenon::compiler::host
