#include "vectorizer/item_loop.hpp"

#include "common/editing.hpp"

namespace tenon::compiler {
using namespace llvm;

ItemLoop::Column::Column(Values& values, Type* element, Value* memory)
    : values_(&values),
      element_(element),
      stored_(element->isIntegerTy() ? values.builder.getIntNTy(std::max(8U, bit_ceil(element->getIntegerBitWidth())))
                                     : element),
      memory_(memory) {}

void ItemLoop::Column::store_part(unsigned place, Value* vector) const {
  IRBuilder<>& builder = values_->builder;
  builder.CreateAlignedStore(convert(vector, values_->vector_type(stored_)),
                             address(builder.getInt32(place * values_->tile.lanes)), Align());
}

Value* ItemLoop::Column::load_part(unsigned place) const {
  IRBuilder<>& builder = values_->builder;
  Value* start = address(builder.getInt32(place * values_->tile.lanes));
  return convert(builder.CreateAlignedLoad(values_->vector_type(stored_), start, Align()),
                 values_->vector_type(element_));
}

void ItemLoop::Column::store(Value* item, Value* scalar) const {
  values_->builder.CreateStore(convert(scalar, stored_), address(item));
}

Value* ItemLoop::Column::load(Value* item) const {
  return convert(values_->builder.CreateLoad(stored_, address(item)), element_);
}

Value* ItemLoop::Column::address(Value* item) const {
  return values_->builder.CreateInBoundsGEP(stored_, memory_, item);
}

Value* ItemLoop::Column::convert(Value* value, Type* type) const {
  return value->getType() == type ? value : values_->builder.CreateZExtOrTrunc(value, type);
}

ItemLoop::Column ItemLoop::column(Type* element) { return {values_, element, values_.stack_slot(++columns_)}; }

ItemLoop::Column ItemLoop::spill(function_ref<Value*(unsigned)> vector) {
  Value* first = vector(0);
  const Column result = column(first->getType()->getScalarType());
  for (unsigned place = 0; place < lanes_.size(); ++place) result.store_part(place, place == 0 ? first : vector(place));
  return result;
}

void ItemLoop::run(function_ref<void(Value*)> body) const {
  IRBuilder<>& builder = values_.builder;
  const unsigned lanes = values_.tile.lanes;
  // One loop over many parts ends, and is mispredicted, less often.
  const unsigned together = lanes_.front() == nullptr ? 1 : 64 / lanes;
  for (unsigned first = 0; first < lanes_.size(); first += together) {
    Value* bits = nullptr;
    for (const auto& [place, part] : enumerate(ArrayRef(lanes_).drop_front(first).take_front(together))) {
      if (part == nullptr) break;
      Value* own = builder.CreateZExt(builder.CreateBitCast(part, builder.getIntNTy(lanes)), builder.getInt64Ty());
      bits = place == 0 ? own : builder.CreateOr(bits, builder.CreateShl(own, place * lanes));
    }
    run_from(first * lanes, bits, body);
  }
}

void ItemLoop::run_from(unsigned first_item, Value* bits, function_ref<void(Value*)> body) const {
  IRBuilder<>& builder = values_.builder;
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = values_.new_block();
  BasicBlock* after = values_.new_block();
  const bool counts = bits == nullptr;
  builder.CreateCondBr(counts ? builder.getTrue() : builder.CreateIsNotNull(bits), loop, after);

  builder.SetInsertPoint(loop);
  PHINode* state = builder.CreatePHI(builder.getInt64Ty(), 2);
  body(values_.advance(counts ? state : builder.CreateBinaryIntrinsic(Intrinsic::cttz, state, builder.getTrue()),
                       first_item));
  Value* next = counts ? values_.advance(state, 1) : builder.CreateAnd(state, values_.advance(state, -1));
  state->addIncoming(counts ? builder.getInt64(0) : bits, before);
  state->addIncoming(next, builder.GetInsertBlock());
  BranchInst* again =
      builder.CreateCondBr(builder.CreateICmpNE(next, builder.getInt64(counts ? values_.tile.lanes : 0)), loop, after);
  if (!counts) set_unrolling(*again, 1);
  builder.SetInsertPoint(after);
}

}  // namespace tenon::compiler
