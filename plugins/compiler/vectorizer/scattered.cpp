// Emits accesses whose lanes lie far apart. Each lane moves up to 16 bytes of the group at once, and a transposition
// sorts them by member. An inactive lane loads from a harmless address.
//
//   p[i].x, p[i].y, p[i].z, p[i].w   =>   one load of <4 x float> for each lane, and two rounds of shuffles
//
// So do the rows of a tile, where they lie next to each other, as in a transposition.
//
// Single elements use the processor's gather or scatter, if it has one. Masked stores without that, and rare paths, are
// a loop over the active lanes.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <bit>

#include "vectorizer/item_loop.hpp"
#include "vectorizer/memory.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// Shuffles that stay within blocks of this size are the quickest on every vector unit.
constexpr std::int64_t block_bytes = 16;
constexpr std::int64_t word_bytes = 4;

/// Transposes each square that the vectors' blocks form. A block has as many elements as there are vectors.
void transpose_blocks(IRBuilder<>& builder, SmallVector<Value*>& vectors, unsigned lanes) {
  const auto side = static_cast<unsigned>(vectors.size());
  for (unsigned round = 1; round < side; round *= 2) {
    SmallVector<Value*> zipped;
    for (unsigned index = 0; index < side; ++index) {
      SmallVector<int> picks;
      for (unsigned lane = 0; lane < lanes; ++lane) {
        const unsigned inside = lane % side;
        picks.push_back(static_cast<int>((lane % 2 * lanes) + lane - inside + (index % 2 * side / 2) + (inside / 2)));
      }
      zipped.push_back(builder.CreateShuffleVector(vectors[index / 2], vectors[(index / 2) + (side / 2)], picks));
    }
    vectors = zipped;
  }
}

/// Each move out of a vector is slow, so integers leave 64 bits at a time. They come out unsigned.
SmallVector<Value*> elements_of(IRBuilder<>& builder, Value* vector, unsigned lanes) {
  const unsigned bits = vector->getType()->isIntOrIntVectorTy() ? vector->getType()->getScalarSizeInBits() : 64;
  const unsigned together = std::min(64 / bits, lanes);
  SmallVector<Value*> elements;
  if (together > 1)
    vector = builder.CreateBitCast(vector, FixedVectorType::get(builder.getIntNTy(together * bits), lanes / together));
  for (const std::uint64_t index : seq(lanes / together)) {
    Value* word = builder.CreateFreeze(builder.CreateExtractElement(vector, index));
    for (const std::uint64_t place : seq(together)) {
      elements.push_back(together == 1 ? word
                                       : builder.CreateAnd(builder.CreateLShr(word, place * bits),
                                                           maskTrailingOnes<std::uint64_t>(bits)));
    }
  }
  return elements;
}

}  // namespace

bool Access::has_native_form(Type* element) const {
  FixedVectorType* vector = values_.vector_type(element);
  return is_load_ ? options_.target.isLegalMaskedGather(vector, alignment_) &&
                        !options_.target.forceScalarizeMaskedGather(vector, alignment_)
                  : options_.target.isLegalMaskedScatter(vector, alignment_) &&
                        !options_.target.forceScalarizeMaskedScatter(vector, alignment_);
}

/// The first member's addresses, as 32-bit offsets from its object where that is possible.
Access::Addresses Access::addresses(unsigned part) {
  MapVector<Value*, APInt> indices;
  APInt constant(64, 0);
  Value* base = pointer_;
  while (object_ != nullptr && values_.shapes.of(base).kind != Shape::uniform) {
    const auto* step = dyn_cast<GetElementPtrInst>(base);
    if (!isa<AddrSpaceCastInst>(base) &&
        (step == nullptr || !step->collectOffset(leader_.getDataLayout(), 64, indices, constant))) {
      break;
    }
    base = cast<Instruction>(base)->getOperand(0);
  }
  if (values_.shapes.of(base).kind != Shape::uniform) return {nullptr, values_.vector(pointer_, part)};

  Type* words = values_.vector_type(builder_.getInt32Ty());
  Value* offsets = values_.splat(values_.advance(offset_in_object(values_.first(base, part)), constant.getSExtValue()));
  for (const auto& [index, scale] : indices) {
    Value* narrow = builder_.CreateSExtOrTrunc(values_.vector(index, part), words);
    offsets = builder_.CreateAdd(offsets, builder_.CreateMul(narrow, ConstantInt::get(words, scale.trunc(32))));
  }
  return {object_, offsets};
}

/// One address, or a vector of them.
Value* Access::at(Value* base, Value* offsets) {
  if (base == nullptr) return offsets;
  return builder_.CreatePtrAdd(
      base, offsets->getType()->isVectorTy() ? offsets : builder_.CreateZExt(offsets, builder_.getInt64Ty()));
}

Access::Loaded Access::emit_native() {
  auto* type = values_.vector_type(type_);
  Loaded loaded = nothing_yet();
  for (const unsigned part : parts_) {
    const auto [base, offsets] = addresses(part);
    for (const auto& [index, member] : enumerate(group_.members)) {
      Value* where = values_.advance(at(base, offsets), member.offset * bytes_);
      if (is_load_) {
        loaded_by(loaded, index, part) =
            tagged(builder_.CreateMaskedGather(type, where, alignment_, lanes(part), Constant::getNullValue(type)));
      } else {
        tagged(builder_.CreateMaskedScatter(stored_by(index, part), where, alignment_, lanes(part)));
      }
    }
  }
  return loaded;
}

Access::Loaded Access::emit_item_loop() {
  ItemLoop loop(values_, to_vector<4>(map_range(parts_, [&](unsigned part) { return values_.or_all(lanes(part)); })));
  Value* base = nullptr;
  const auto offsets = loop.spill([&](unsigned place) {
    const Addresses found = addresses(parts_[place]);
    base = found.base;
    return found.offsets;
  });
  SmallVector<ItemLoop::Column> data;
  for (std::size_t member = 0; member < group_.members.size(); ++member) {
    data.push_back(is_load_ ? loop.column(type_)
                            : loop.spill([&](unsigned place) { return stored_by(member, parts_[place]); }));
  }
  loop.run([&](Value* item) {
    Value* address = at(base, offsets.load(item));
    for (const auto& [member, column] : zip(group_.members, data)) {
      Value* where = values_.advance(address, member.offset * bytes_);
      if (is_load_) {
        column.store(item, tagged(builder_.CreateAlignedLoad(type_, where, alignment_, leader_.isVolatile())));
      } else {
        tagged(builder_.CreateAlignedStore(column.load(item), where, alignment_, leader_.isVolatile()));
      }
    }
  });

  Loaded loaded = nothing_yet();
  for (std::size_t member = 0; is_load_ && member < data.size(); ++member) {
    for (const auto& [place, part] : enumerate(parts_)) {
      loaded_by(loaded, member, part) = builder_.CreateFreeze(data[member].load_part(place));
    }
  }
  return loaded;
}

SmallVector<Access::Run> Access::runs() const {
  const auto offset = [&](unsigned member) { return group_.members[member].offset; };
  auto order = to_vector(seq<unsigned>(group_.members.size()));
  std::ranges::sort(order, {}, offset);
  const std::int64_t unit = std::max(bytes_, word_bytes);
  const std::int64_t longest = std::min(block_bytes, unit * values_.tile.lanes);

  SmallVector<Run> found;
  for (ArrayRef<unsigned> left = order; !left.empty(); left = left.drop_front(found.back().members.size())) {
    const std::int64_t start = offset(left.front());
    const auto end_of = [&](unsigned member) { return (offset(member) - start + 1) * bytes_; };
    std::int64_t bytes = 0;
    for (const unsigned member : left) {
      if (end_of(member) <= longest && (is_load_ || end_of(member) == bytes + bytes_)) bytes = end_of(member);
    }
    const auto word = std::min(unit, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(bytes)));
    const auto words = static_cast<unsigned>(bytes / word);
    found.push_back({start, word == bytes_ ? type_ : builder_.getIntNTy(word * 8), words,
                     to_vector(left.take_while([&](unsigned member) { return end_of(member) <= words * word; }))});
  }
  return found;
}

/// Where a byte indexes a table, it leaves its vector before it is widened. Empty for other addresses.
SmallVector<Value*> Access::addresses_from_bytes(unsigned part) {
  auto* step = dyn_cast<GetElementPtrInst>(pointer_);
  const auto* index = step != nullptr ? dyn_cast<ZExtInst>(step->getOperand(step->getNumOperands() - 1)) : nullptr;
  const auto is_uniform = [&](const Value* value) { return values_.shapes.of(value).kind == Shape::uniform; };
  if (index == nullptr || !index->getSrcTy()->isIntegerTy(8) || !all_of(drop_end(step->operands()), is_uniform))
    return {};
  auto operands =
      to_vector(map_range(step->operand_values(), [&](Value* value) { return values_.first(value, part); }));
  SmallVector<Value*> each;
  for (Value* byte : elements_of(builder_, values_.vector(index->getOperand(0), part), values_.tile.lanes)) {
    operands.back() = builder_.CreateZExt(byte, builder_.getInt64Ty());
    each.push_back(builder_.CreateGEP(step->getSourceElementType(), operands[0], ArrayRef(operands).drop_front()));
  }
  return each;
}

/// Those of inactive lanes lead to the start of the object, which holds the whole group for some active lane.
SmallVector<Value*> Access::lane_addresses(unsigned part) {
  const unsigned count = values_.tile.lanes;
  SmallVector<Value*> each;
  if (mask_.empty() && address_.kind == Shape::strided && !address_.guarded && !checks_wrap_) {
    const unsigned first = part % values_.tile.columns * count;
    Value* start = lane_zero(part);
    for (const unsigned lane : seq(first, first + count))
      each.push_back(values_.advance(start, address_.distance(first, lane)));
    return each;
  }
  if (mask_.empty()) each = addresses_from_bytes(part);
  if (!each.empty()) return each;
  auto [base, offsets] = addresses(part);
  if (Value* active = lanes(part)) {
    const std::int64_t lowest = std::ranges::min(group_.members, {}, &AccessGroup::Member::offset).offset;
    Value* start = base != nullptr ? builder_.getInt32(0)
                                   : builder_.CreateAddrSpaceCast(values_.stack_slot(0), pointer_->getType());
    offsets = builder_.CreateSelect(active, offsets, values_.splat(values_.advance(start, -lowest * bytes_)));
  }
  for (Value* offset : elements_of(builder_, offsets, count)) each.push_back(at(base, offset));
  return each;
}

/// A processor's gather reads whole words, and an aligned one lies within a page.
Access::Loaded Access::emit_through_words() {
  auto* words = values_.vector_type(builder_.getInt32Ty());
  Value* excess = builder_.CreateAnd(builder_.CreatePtrToInt(object_, builder_.getInt32Ty()), word_bytes - 1);
  Value* start = builder_.CreatePtrAdd(object_, builder_.CreateNeg(excess));
  Loaded loaded = nothing_yet();
  for (const unsigned part : parts_) {
    Value* offsets = builder_.CreateAdd(addresses(part).offsets, values_.splat(excess));
    Value* whole = tagged(builder_.CreateMaskedGather(words, at(start, builder_.CreateAnd(offsets, -word_bytes)),
                                                      Align(word_bytes), lanes(part), Constant::getNullValue(words)));
    Value* shifted = builder_.CreateLShr(whole, builder_.CreateShl(builder_.CreateAnd(offsets, word_bytes - 1), 3));
    loaded_by(loaded, 0, part) = builder_.CreateBitCast(
        builder_.CreateTrunc(shifted, values_.vector_type(builder_.getIntNTy(bytes_ * 8))), values_.vector_type(type_));
  }
  return loaded;
}

Access::Loaded Access::emit_scattered() {
  const SmallVector<Run> all = runs();
  const bool is_masked_store = !is_load_ && !mask_.empty();
  const bool is_narrow_load = is_load_ && bytes_ < word_bytes && group_.members.size() == 1 && alignment_ >= bytes_;
  if (is_narrow_load && has_native_form(builder_.getInt32Ty()) && addresses(parts_.front()).base != nullptr)
    return emit_through_words();
  if (has_native_form(type_) && (all.size() == group_.members.size() || is_masked_store)) return emit_native();
  if (is_masked_store) return emit_item_loop();

  Loaded loaded = nothing_yet();
  for (const unsigned part : parts_) {
    const SmallVector<Value*> each = lane_addresses(part);
    for (const Run& run : all) {
      const auto starts =
          to_vector(map_range(each, [&](Value* own) { return values_.advance(own, run.start * bytes_); }));
      is_load_ ? load_run(run, starts, part, loaded) : store_run(run, starts, part);
    }
  }
  return loaded;
}

/// Whether what a lane accesses in the next row follows without a gap.
bool Access::rows_adjoin() const {
  const auto [lowest, highest] = std::ranges::minmax(group_.members, {}, &AccessGroup::Member::offset);
  const std::int64_t count = std::ssize(group_.members);
  return mask_.empty() && highest.offset - lowest.offset + 1 == count && std::abs(group_.row_step) == count * bytes_;
}

Access::Loaded Access::emit_rows_together() {
  AccessGroup rows;
  for (std::int64_t row = 0; row < values_.tile.rows; ++row) {
    for (const auto& [access, offset] : group_.members)
      rows.members.push_back({access, offset + (row * group_.row_step / bytes_)});
  }
  return Access(*this, rows).emit_scattered();
}

void Access::load_run(const Run& run, ArrayRef<Value*> addresses, unsigned part, Loaded& loaded) {
  const unsigned count = values_.tile.lanes;
  const unsigned word_bits = leader_.getDataLayout().getTypeSizeInBits(run.word);
  const auto load = [&](Type* type, unsigned lane) {
    return tagged(builder_.CreateAlignedLoad(type, addresses[lane], Align(), leader_.isVolatile()));
  };
  const unsigned side = run.words == 1 ? 1 : std::min<unsigned>(block_bytes * 8 / word_bits, count);
  SmallVector<Value*> words(side, PoisonValue::get(values_.vector_type(run.word)));
  for (unsigned row = 0; row < side; ++row) {
    SmallVector<Value*> blocks;
    for (unsigned lane = row; lane < count; lane += side) {
      if (side == 1) {
        words[0] = builder_.CreateInsertElement(words[0], load(run.word, lane), lane);
      } else {
        blocks.push_back(builder_.CreateShuffleVector(load(FixedVectorType::get(run.word, run.words), lane),
                                                      createSequentialMask(0, run.words, side - run.words)));
      }
    }
    if (side > 1) words[row] = blocks.size() == 1 ? blocks[0] : concatenateVectors(builder_, blocks);
  }
  transpose_blocks(builder_, words, count);

  for (const unsigned member : run.members) {
    const std::uint64_t bit = (group_.members[member].offset - run.start) * bytes_ * 8;
    Value* value = words[bit / word_bits];
    if (run.word != type_) {
      value = builder_.CreateTrunc(builder_.CreateLShr(value, bit % word_bits),
                                   values_.vector_type(builder_.getIntNTy(bytes_ * 8)));
    }
    loaded_by(loaded, member, part) = builder_.CreateBitCast(value, values_.vector_type(type_));
  }
}

void Access::store_run(const Run& run, ArrayRef<Value*> addresses, unsigned part) {
  const unsigned count = values_.tile.lanes;
  const unsigned word_bits = leader_.getDataLayout().getTypeSizeInBits(run.word);
  const unsigned side = run.words == 1 ? 1 : std::min<unsigned>(block_bytes * 8 / word_bits, count);
  SmallVector<Value*> words(side, Constant::getNullValue(values_.vector_type(run.word)));
  for (const unsigned member : run.members) {
    const std::uint64_t bit = (group_.members[member].offset - run.start) * bytes_ * 8;
    Value*& word = words[bit / word_bits];
    Value* value = stored_by(member, part);
    if (run.word != type_) {
      value = builder_.CreateBitCast(builder_.CreateFreeze(value), values_.vector_type(builder_.getIntNTy(bytes_ * 8)));
      value = builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(value, word->getType()), bit % word_bits), word);
    }
    word = value;
  }
  transpose_blocks(builder_, words, count);

  for (unsigned lane = 0; lane < count; ++lane) {
    Value* own = side == 1 ? builder_.CreateExtractElement(words[0], lane)
                           : builder_.CreateShuffleVector(words[lane % side],
                                                          createSequentialMask(lane - (lane % side), run.words, 0));
    tagged(builder_.CreateAlignedStore(own, addresses[lane], Align(), leader_.isVolatile()));
  }
}

}  // namespace tenon::compiler
