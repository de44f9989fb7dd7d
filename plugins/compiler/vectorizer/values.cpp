#include "vectorizer/values.hpp"
#include <llvm/IR/MDBuilder.h>

#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {
using namespace llvm;

Piece Values::piece(Value* value, unsigned part) const {
  const auto found = pieces_.find(value);
  return found != pieces_.end() ? found->second[part] : Piece{.first = value};
}

Value* Values::vector(Value* value, unsigned part) {
  const Piece share = piece(value, part);
  if (share.vector != nullptr) return share.vector;
  const Shape shape = shapes.of(value);
  if (shape.kind == Shape::uniform) return splat(share.first);

  const bool is_pointer = value->getType()->isPointerTy();
  Type* step_type = is_pointer ? builder.getInt64Ty() : value->getType();
  SmallVector<Constant*> steps;
  const unsigned first = part % tile.columns * tile.lanes;
  for (const unsigned lane : seq(first, first + tile.lanes))
    steps.push_back(ConstantInt::get(step_type, shape.distance(first, lane)));
  return is_pointer ? builder.CreatePtrAdd(share.first, ConstantVector::get(steps))
                    : builder.CreateAdd(splat(share.first), ConstantVector::get(steps));
}

Pieces Values::widen_to(const Shape& shape, Value* value) {
  return build(shape, [&](unsigned part) {
    const Piece own = piece(value, part);
    const auto or_true = [&](Value* guard) { return guard != nullptr ? guard : builder.getTrue(); };
    return Piece{.first = shape.kind != Shape::varying ? own.first : nullptr,
                 .guard = shape.guarded ? or_true(own.guard) : nullptr,
                 .wrap_guard = shape.may_wrap ? or_true(own.wrap_guard) : nullptr,
                 .vector = shape.is_exact() ? nullptr : vector(value, part)};
  });
}

unsigned Values::owner(const Shape& shape, unsigned part) const {
  const unsigned column = part % tile.columns;
  return (shape.by_row ? part - column : 0) + (shape.kind != Shape::uniform ? column : 0);
}

Pieces Values::build(const Shape& shape, function_ref<Piece(unsigned)> make) const {
  Pieces pieces(tile.parts());
  for (unsigned part = 0; part < tile.parts(); ++part) {
    pieces[part] = owner(shape, part) == part ? make(part) : pieces[owner(shape, part)];
  }
  return pieces;
}

Value* Values::lanes_needing(const Shape& shape, unsigned part, const Mask& mask) {
  Value* lanes = nullptr;
  for (unsigned other = 0; other < mask.size(); ++other) {
    if (owner(shape, other) == part) lanes = lanes == nullptr ? mask[other] : builder.CreateOr(lanes, mask[other]);
  }
  return lanes;
}

Value* Values::any(Value* lanes) {
  if (lanes == nullptr) return builder.getTrue();
  return builder.CreateOrReduce(lanes);
}

Value* Values::any(const Mask& mask) { return any(mask.empty() ? nullptr : builder.CreateOr(mask)); }

Value* Values::all(const Mask& mask) {
  return mask.empty() ? builder.getTrue() : static_cast<Value*>(builder.CreateAndReduce(builder.CreateAnd(mask)));
}

FixedVectorType* Values::vector_type(Type* element) const { return FixedVectorType::get(element, tile.lanes); }

Value* Values::or_all(Value* lanes) const {
  return lanes != nullptr ? lanes : Constant::getAllOnesValue(vector_type(builder.getInt1Ty()));
}

Value* Values::splat(Value* scalar) { return builder.CreateVectorSplat(tile.lanes, scalar); }

Value* Values::pick(Value* elements, Value* indices) {
  const unsigned count = cast<FixedVectorType>(indices->getType())->getNumElements();
  Value* result = PoisonValue::get(FixedVectorType::get(elements->getType()->getScalarType(), count));
  for (const std::uint64_t lane : seq(count)) {
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(elements, builder.CreateExtractElement(indices, lane)), lane);
  }
  return result;
}

Value* Values::advance(Value* scalar, std::int64_t by) {
  if (by == 0) return scalar;
  if (scalar->getType()->isPtrOrPtrVectorTy()) return builder.CreatePtrAdd(scalar, builder.getInt64(by));
  return builder.CreateAdd(scalar, ConstantInt::getSigned(scalar->getType(), by));
}

Instruction* Values::prefetch(Value* address, unsigned locality) {
  return builder.CreateIntrinsic(Intrinsic::prefetch, address->getType(),
                                 {address, builder.getInt32(0), builder.getInt32(locality), builder.getInt32(1)});
}

BasicBlock* Values::new_block() const {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

Values::Results Values::choose(Value* likely, function_ref<Results()> then, function_ref<Results()> otherwise) {
  std::array blocks{new_block(), new_block()};
  BasicBlock* after = new_block();
  builder.CreateCondBr(builder.CreateFreeze(likely), blocks[0], blocks[1],
                       MDBuilder(builder.getContext()).createBranchWeights(20, 1));
  std::array<Results, 2> sides;
  for (const int side : {0, 1}) {
    builder.SetInsertPoint(blocks[side]);
    sides[side] = (side == 0 ? then : otherwise)();
    blocks[side] = builder.CreateBr(after)->getParent();
  }

  builder.SetInsertPoint(after);
  for (auto [left, right] : zip(sides[0], sides[1])) {
    if (left == right) continue;
    PHINode* phi = builder.CreatePHI(left->getType(), 2);
    phi->addIncoming(left, blocks[0]);
    phi->addIncoming(right, blocks[1]);
    left = phi;
  }
  return sides[0];
}

Value* Values::stack_slot(unsigned index) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  while (stack_slots_.size() <= index) {
    const std::uint64_t bytes = stack_slots_.empty() ? largest_window_bytes : tile.items() * sizeof(std::uint64_t);
    AllocaInst* slot = IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
    slot->setAlignment(Align(128));
    stack_slots_.push_back(slot);
  }
  return stack_slots_[index];
}

}  // namespace tenon::compiler
