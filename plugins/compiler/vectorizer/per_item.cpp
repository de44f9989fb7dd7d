// Emits atomics and calls, once for each active work-item. Atomics on one address work on a private copy, which a
// single addition or exchange publishes.
//
//   %old = atomicrmw max %p, %v   =>   for each active n: old[n] = atomicrmw max p[n], v[n]
//                                 or   do { copy = seen = *p; for each active n: old[n] = copy, copy = max(copy, v[n]);
//                                 }
//                                      while (!cmpxchg(p, seen, copy))
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "common/editing.hpp"
#include "vectorizer/item_loop.hpp"
#include "vectorizer/memory.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

void drop_atomicity(Instruction& atomic) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    lowerAtomicRMWInst(update);
  } else {
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&atomic));
  }
}

/// One thread runs a whole work-group, so such an atomic needs no lock.
bool is_local_atomic(const Instruction& instruction) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && is_local_memory(instruction.getOperand(0));
}

Value* new_copy(IRBuilder<>& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

/// Counts from zero, so that no attempt can fail. Returns what the address held before.
Value* emit_sum(IRBuilder<>& builder, Value* address, Type* type, function_ref<void(Value* copy)> update) {
  Value* sum = new_copy(builder, type);
  builder.CreateStore(Constant::getNullValue(type), sum);
  update(sum);
  return builder.CreateAtomicRMW(AtomicRMWInst::Add, address, builder.CreateLoad(type, sum), {},
                                 AtomicOrdering::Monotonic);
}

void emit_on_copy(Values& values, Value* address, Type* type, function_ref<void(Value* copy)> update) {
  IRBuilder<>& builder = values.builder;
  Type* bits = builder.getIntNTy(builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type));
  Value* copy = new_copy(builder, bits);
  BasicBlock* attempt = values.new_block();
  BasicBlock* publish = values.new_block();
  BasicBlock* after = values.new_block();
  builder.CreateBr(attempt);

  builder.SetInsertPoint(attempt);
  LoadInst* seen = builder.CreateLoad(bits, address);
  seen->setAtomic(AtomicOrdering::Monotonic);
  builder.CreateStore(seen, copy);
  update(copy);
  Value* changed = builder.CreateLoad(bits, copy);
  builder.CreateCondBr(builder.CreateICmpEQ(changed, seen), after, publish);

  builder.SetInsertPoint(publish);
  Value* exchange =
      builder.CreateAtomicCmpXchg(address, seen, changed, {}, AtomicOrdering::Monotonic, AtomicOrdering::Monotonic);
  builder.CreateCondBr(builder.CreateExtractValue(exchange, 1), after, attempt);
  builder.SetInsertPoint(after);
}

bool is_relaxed(const Instruction& atomic) {
  const auto* update = dyn_cast<AtomicRMWInst>(&atomic);
  return (update != nullptr ? update->getOrdering() : cast<AtomicCmpXchgInst>(atomic).getMergedOrdering()) ==
         AtomicOrdering::Monotonic;
}

}  // namespace

void drop_local_atomicity(Function& function) {
  for (Instruction* instruction : collect(function)) {
    if (is_local_atomic(*instruction)) drop_atomicity(*instruction);
  }
}

void emit_per_item(Values& values, Instruction& instruction, const Mask& mask) {
  IRBuilder<>& builder = values.builder;
  ItemLoop loop(values, mask.empty() ? Mask(values.tile.parts()) : mask);
  SmallVector<std::optional<ItemLoop::Column>> operands;
  for (Value* operand : instruction.operand_values()) {
    operands.emplace_back();
    if (values.shapes.of(operand).is_scalar()) continue;
    operands.back() = loop.spill([&](unsigned part) { return values.vector(operand, part); });
  }
  // Of a compare-and-exchange only the old value is used.
  const bool is_exchange = isa<AtomicCmpXchgInst>(instruction);
  Type* type = (is_exchange ? instruction.getOperand(1) : &instruction)->getType();
  std::optional<ItemLoop::Column> results;
  if (!instruction.use_empty()) results = loop.column(type);

  const bool is_local = is_local_atomic(instruction);
  if (instruction.isAtomic() && !is_local && values.shapes.of(instruction.getOperand(0)).kind == Shape::varying) {
    // A locked instruction waits for its own line alone, so all lines are asked for first.
    loop.run([&](Value* item) {
      values.prefetch(operands.front()->load(item), 3)->setMetadata(tally_mark, instruction.getMetadata(tally_mark));
    });
  }
  const auto run = [&](Value* private_copy) {
    loop.run([&](Value* item) {
      Instruction* copy = instruction.clone();
      for (const auto& [index, spilled] : enumerate(operands)) {
        copy->setOperand(index, spilled ? spilled->load(item) : values.first(instruction.getOperand(index), 0));
      }
      if (private_copy != nullptr) copy->setOperand(0, private_copy);
      builder.Insert(copy)->dropUnknownNonDebugMetadata(copy->getContext().getMDKindID(tally_mark));
      if (results) results->store(item, is_exchange ? builder.CreateExtractValue(copy, 0) : copy);
      if (is_local || private_copy != nullptr) drop_atomicity(*copy);
    });
  };
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  Value* start = nullptr;
  if (!instruction.isAtomic() || is_local || operands.front() || !is_relaxed(instruction) ||
      instruction.hasMetadata(tally_mark)) {
    run(nullptr);
  } else if (update != nullptr && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation())) {
    start = emit_sum(builder, values.first(instruction.getOperand(0), 0), type, run);
  } else {
    emit_on_copy(values, values.first(instruction.getOperand(0), 0), type, run);
  }
  values.set(&instruction, values.build(values.shapes.of(&instruction), [&](unsigned part) {
    Value* result = results ? results->load_part(part) : nullptr;
    return Piece{.vector = results && start != nullptr ? builder.CreateAdd(result, values.splat(start)) : result};
  }));
}

}  // namespace tenon::compiler
