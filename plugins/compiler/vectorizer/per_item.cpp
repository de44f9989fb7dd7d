// Emits what has no vector form as a loop over the active lanes, whose operands and results pass through the stack.
//
//   %old = atomicrmw add %p, 1   =>   for each set bit n of the mask: old[n] = atomicrmw add p[n], 1
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "common/program.hpp"
#include "vectorizer/values.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// A vector on the stack, whose lanes can be reached by a run-time index.
class Spilled {
 public:
  Spilled(Values& values, Type* element)
      : values_(&values), element_(element), stored_(element->isIntegerTy(1) ? values.builder.getInt8Ty() : element) {
    BasicBlock& entry = values.builder.GetInsertBlock()->getParent()->getEntryBlock();
    memory_ = IRBuilder<>(&entry, entry.begin()).CreateAlloca(values.vector_type(stored_));
  }

  void store(Value* vector) const { builder().CreateStore(convert(vector, values_->vector_type(stored_)), memory_); }
  void store(Value* lane, Value* scalar) const { builder().CreateStore(convert(scalar, stored_), address(lane)); }
  [[nodiscard]] Value* load(Value* lane) const {
    return convert(builder().CreateLoad(stored_, address(lane)), element_);
  }
  [[nodiscard]] Value* load() const {
    return convert(builder().CreateLoad(values_->vector_type(stored_), memory_), values_->vector_type(element_));
  }

 private:
  [[nodiscard]] IRBuilder<>& builder() const { return values_->builder; }
  [[nodiscard]] Value* address(Value* lane) const { return builder().CreateInBoundsGEP(stored_, memory_, lane); }
  [[nodiscard]] Value* convert(Value* value, Type* type) const {
    return value->getType() == type ? value : builder().CreateZExtOrTrunc(value, type);
  }

  Values* values_;
  Type* element_;
  Type* stored_;
  Value* memory_;
};

void for_each_lane(Values& values, Value* lanes, function_ref<void(Value* lane)> body) {
  IRBuilder<>& builder = values.builder;
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = BasicBlock::Create(builder.getContext(), "", before->getParent());
  BasicBlock* after = BasicBlock::Create(builder.getContext(), "", before->getParent());
  Value* start = builder.getInt64(0);
  if (lanes != nullptr) {
    start =
        builder.CreateZExt(builder.CreateBitCast(lanes, builder.getIntNTy(values.tile.lanes)), builder.getInt64Ty());
  }
  builder.CreateCondBr(values.any(lanes), loop, after);

  builder.SetInsertPoint(loop);
  PHINode* state = builder.CreatePHI(builder.getInt64Ty(), 2);
  body(lanes == nullptr ? state : builder.CreateBinaryIntrinsic(Intrinsic::cttz, state, builder.getTrue()));
  Value* next = lanes == nullptr ? values.advance(state, 1) : builder.CreateAnd(state, values.advance(state, -1));
  state->addIncoming(start, before);
  state->addIncoming(next, builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateICmpNE(next, builder.getInt64(lanes == nullptr ? values.tile.lanes : 0)), loop,
                       after);
  builder.SetInsertPoint(after);
}

/// One thread runs a whole work-group, so an atomic on its local memory needs no lock.
void drop_needless_atomicity(Instruction& copy, const Instruction& original) {
  if (!copy.isAtomic()) return;
  if (getUnderlyingObject(original.getOperand(0), 0)->getType()->getPointerAddressSpace() != local_space) return;
  if (auto* update = dyn_cast<AtomicRMWInst>(&copy)) {
    lowerAtomicRMWInst(update);
  } else {
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&copy));
  }
}

Value* emit_part(Values& values, Instruction& instruction, Value* lanes, unsigned part) {
  IRBuilder<>& builder = values.builder;
  SmallVector<std::optional<Spilled>> operands;
  for (Value* operand : instruction.operand_values()) {
    operands.emplace_back();
    if (values.shapes.of(operand).kind == Shape::uniform) continue;
    operands.back().emplace(values, operand->getType()).store(values.vector(operand, part));
  }
  // Of a compare-and-exchange only the old value is used.
  const bool is_exchange = isa<AtomicCmpXchgInst>(instruction);
  std::optional<Spilled> results;
  if (!instruction.use_empty())
    results.emplace(values, (is_exchange ? instruction.getOperand(1) : &instruction)->getType());

  Instruction* copy = instruction.clone();
  for_each_lane(values, lanes, [&](Value* lane) {
    for (const auto& [index, spilled] : enumerate(operands)) {
      copy->setOperand(index, spilled ? spilled->load(lane) : values.first(instruction.getOperand(index), part));
    }
    builder.Insert(copy);
    if (results) results->store(lane, is_exchange ? builder.CreateExtractValue(copy, 0) : copy);
  });
  drop_needless_atomicity(*copy, instruction);
  return results ? results->load() : nullptr;
}

}  // namespace

void emit_per_item(Values& values, Instruction& instruction, const Mask& mask) {
  const Shape shape = values.shapes.of(&instruction);
  values.set(&instruction, values.build(shape, [&](unsigned part) {
    return Piece{.vector = emit_part(values, instruction, values.lanes_needing(shape, part, mask), part)};
  }));
}

}  // namespace tenon::compiler
