// Emits loads and stores by the shape of their address. Inactive lanes touch no memory.
//
//   uniform          one scalar access
//   small stride     one wide access, with shuffles unless the stride is one element
//   guarded          one of those if the guards of all parts hold, else a gather or scatter
//   anything else    a gather or scatter
//
// Where objects are small, two active lanes cannot lie on either side of a 32-bit wrap: their addresses would be 4 GiB
// apart. Such addresses need no wrap guard, and a gather needs only 32-bit offsets.
#include "vectorizer/memory.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <cstdlib>

namespace tenon::compiler {
using namespace llvm;

namespace {

/// By member and then by part, what a group loaded. Empty for stores.
using Loaded = SmallVector<Value*>;

class Access {
 public:
  Access(Values& values, const AccessGroup& group, const Mask& mask, bool small_objects)
      : values_(values),
        builder_(values.builder),
        group_(group),
        mask_(mask),
        leader_(*group.members.front().access),
        pointer_(getLoadStorePointerOperand(&leader_)),
        type_(getLoadStoreType(&leader_)),
        address_(values.shapes.of(pointer_)),
        is_load_(isa<LoadInst>(leader_)) {
    SmallVector<const Value*> objects;
    if (small_objects) getUnderlyingObjects(pointer_, objects, nullptr, 0);
    if (objects.size() == 1 && values.shapes.of(objects[0]).is_scalar()) {
      object_ = values.first(const_cast<Value*>(objects[0]), 0);
    }
    checks_wrap_ = address_.may_wrap && (!small_objects || (!mask.empty() && object_ == nullptr));
    for (const auto& member : group.members) shape_.by_row |= values.shapes.of(member.access).by_row;
  }

  void emit() {
    if (address_.kind == Shape::uniform) {
      is_load_ ? load_uniform() : store_uniform();
      return;
    }
    const Loaded loaded = emit_best();
    if (!is_load_) return;
    for (const auto& [index, member] : enumerate(group_.members)) {
      Value* const* own = &loaded[index * values_.tile.parts()];
      values_.set(member.access, values_.build(shape_, [&](unsigned part) { return Piece{.vector = own[part]}; }));
    }
  }

 private:
  [[nodiscard]] SmallVector<unsigned> owners() const {
    return to_vector(make_filter_range(seq(values_.tile.parts()),
                                       [&](unsigned part) { return values_.owner(shape_, part) == part; }));
  }
  [[nodiscard]] Loaded nothing_yet() const {
    return Loaded(is_load_ ? group_.members.size() * values_.tile.parts() : 0);
  }
  Value* lanes(unsigned part) { return values_.lanes_needing(shape_, part, mask_); }

  Instruction* tagged(Instruction* made) const {
    made->copyMetadata(leader_, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    return made;
  }

  /// The address of a row that may have no active lane, or else a harmless one.
  Value* address_or_spare(unsigned part, Value* active) {
    Value* address = values_.first(pointer_, part);
    if (active == nullptr) return address;
    BasicBlock& entry = builder_.GetInsertBlock()->getParent()->getEntryBlock();
    AllocaInst* spare = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type_);
    spare->setAlignment(std::max(spare->getAlign(), getLoadStoreAlignment(&leader_)));
    return builder_.CreateSelect(values_.any(active), address, builder_.CreateAddrSpaceCast(spare, address->getType()));
  }

  Value* load_scalar(Value* address) {
    Instruction* load = leader_.clone();
    load->setOperand(0, address);
    if (!mask_.empty() && !address_.is_scalar()) load->dropUBImplyingAttrsAndMetadata();
    return tagged(builder_.Insert(load));
  }

  void load_uniform() {
    values_.set(&leader_, values_.build(address_, [&](unsigned part) {
      Value* active = address_.by_row ? values_.lanes_needing(address_, part, mask_) : nullptr;
      return Piece{.first = load_scalar(address_or_spare(part, active))};
    }));
  }

  /// Work-items that store to one address race, so the value of any active one will do.
  void store_uniform() {
    Value* stored = leader_.getOperand(0);
    const Shape shape = values_.shapes.of(&leader_);
    for (unsigned part = 0; part < values_.tile.parts(); ++part) {
      if (values_.owner(shape, part) != part) continue;
      Value* active = shape.is_scalar() ? nullptr : values_.lanes_needing(shape, part, mask_);
      Value* scalar = values_.first(stored, part);
      if (shape.kind != Shape::uniform) {
        Value* bits = builder_.CreateBitCast(values_.or_all(active), builder_.getIntNTy(values_.tile.lanes));
        Value* lane = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder_.getFalse());
        scalar = builder_.CreateExtractElement(values_.vector(stored, part),
                                               builder_.CreateAnd(lane, values_.tile.lanes - 1));
      }
      Instruction* store = leader_.clone();
      store->setOperand(0, scalar);
      store->setOperand(1, address_or_spare(part, active));
      builder_.Insert(store);
    }
  }

  Loaded emit_best() {
    const bool broadcasts = is_load_ && address_.kind == Shape::strided && address_.stride == 0;
    if (group_.stride == 0 && !broadcasts) return emit_indexed();
    const auto emit_fast = [&] { return broadcasts ? emit_broadcast() : emit_wide(); };

    SmallVector<Value*> guards;
    for (const unsigned part : owners()) {
      if (address_.guarded) guards.push_back(values_.piece(pointer_, part).guard);
      if (checks_wrap_) guards.push_back(values_.piece(pointer_, part).wrap_guard);
    }
    if (guards.empty()) return emit_fast();

    Function* function = builder_.GetInsertBlock()->getParent();
    const auto new_block = [&] { return BasicBlock::Create(builder_.getContext(), "", function); };
    BasicBlock* fast = new_block();
    BasicBlock* slow = new_block();
    BasicBlock* after = new_block();
    builder_.CreateCondBr(builder_.CreateFreeze(builder_.CreateAnd(guards)), fast, slow,
                          MDBuilder(builder_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(fast);
    Loaded loaded = emit_fast();
    builder_.CreateBr(after);
    builder_.SetInsertPoint(slow);
    const Loaded gathered = emit_indexed();
    builder_.CreateBr(after);

    builder_.SetInsertPoint(after);
    for (auto [from_fast, from_slow] : zip(loaded, gathered)) {
      if (from_fast == nullptr) continue;
      PHINode* phi = builder_.CreatePHI(from_fast->getType(), 2);
      phi->addIncoming(from_fast, fast);
      phi->addIncoming(from_slow, slow);
      from_fast = phi;
    }
    return loaded;
  }

  Value* offset_in_object(Value* pointer) {
    return builder_.CreateSub(builder_.CreatePtrToInt(pointer, builder_.getInt32Ty()),
                              builder_.CreatePtrToInt(object_, builder_.getInt32Ty()));
  }

  /// Where lane 0 would be if it followed the active lanes.
  Value* lane_zero(unsigned part) {
    const unsigned column = address_.guarded || checks_wrap_ ? 0 : part % values_.tile.columns;
    Value* address = values_.first(pointer_, part - column);
    if (address_.may_wrap && !checks_wrap_ && !mask_.empty()) {
      address = builder_.CreatePtrAdd(object_, offset_in_object(address));
    }
    return values_.advance(address, address_.stride * column * values_.tile.lanes);
  }

  Loaded emit_broadcast() {
    Loaded loaded = nothing_yet();
    for (const unsigned part : owners()) {
      Value* active = lanes(part);
      auto* one = FixedVectorType::get(type_, 1);
      Value* wanted = builder_.CreateVectorSplat(1, values_.any(active));
      Value* single = tagged(builder_.CreateMaskedLoad(one, lane_zero(part), getLoadStoreAlignment(&leader_), wanted));
      loaded[part] = values_.splat(builder_.CreateExtractElement(single, std::uint64_t{0}));
    }
    return loaded;
  }

  /// The memory from a group's lowest address on, of `lanes * |stride|` elements.
  struct Window {
    std::int64_t start;                       ///< In elements, from the leader's lane 0.
    SmallVector<SmallVector<int>> positions;  ///< By member and lane.
    SmallVector<int> sources;                 ///< By position: member * lanes + lane, or -1 in a gap.
  };

  [[nodiscard]] Window window() const {
    const auto count = static_cast<int>(values_.tile.lanes);
    const std::int64_t lowest = std::ranges::min(group_.members, {}, &AccessGroup::Member::offset).offset;
    Window result{.start = lowest + std::min<std::int64_t>(0, group_.stride * (count - 1))};
    result.sources.assign(count * std::abs(group_.stride), -1);
    int source = 0;
    for (const auto& member : group_.members) {
      auto& positions = result.positions.emplace_back();
      for (int lane = 0; lane < count; ++lane) {
        positions.push_back(static_cast<int>(member.offset + (lane * group_.stride) - result.start));
        result.sources[positions.back()] = source++;
      }
    }
    return result;
  }

  Value* window_mask(const Window& window, Value* active) {
    const auto count = static_cast<int>(values_.tile.lanes);
    SmallVector<int> picks;
    for (const int source : window.sources) picks.push_back(source < 0 ? count : source % count);
    // Between two active lanes lies the same object, so a load may read the gaps there.
    if (is_load_ && active == nullptr) {
      std::fill(find_if(reverse(picks), [&](int pick) { return pick != count; }), picks.rend(), 0);
    }
    Value* all = values_.or_all(active);
    return builder_.CreateShuffleVector(all, Constant::getNullValue(all->getType()), picks);
  }

  Loaded emit_wide() {
    const Window memory = window();
    const std::int64_t bytes = address_.stride / group_.stride;
    const Align alignment = commonAlignment(getLoadStoreAlignment(&leader_), bytes);
    Loaded loaded = nothing_yet();
    for (const unsigned part : owners()) {
      Value* start = values_.advance(lane_zero(part), memory.start * bytes);
      Value* mask = window_mask(memory, lanes(part));
      const bool is_whole = isa<Constant>(mask) && cast<Constant>(mask)->isAllOnesValue();
      const bool is_volatile = leader_.isVolatile();
      if (is_load_) {
        auto* type = FixedVectorType::get(type_, memory.sources.size());
        Value* wide =
            is_whole ? tagged(builder_.CreateAlignedLoad(type, start, alignment, is_volatile))
                     : tagged(builder_.CreateMaskedLoad(type, start, alignment, mask, Constant::getNullValue(type)));
        for (const auto& [index, positions] : enumerate(memory.positions)) {
          loaded[(index * values_.tile.parts()) + part] = builder_.CreateShuffleVector(wide, positions);
        }
        continue;
      }
      SmallVector<Value*> stored;
      for (const auto& member : group_.members) stored.push_back(values_.vector(member.access->getOperand(0), part));
      Value* joined = stored.size() == 1 ? stored[0] : concatenateVectors(builder_, stored);
      Value* wide = builder_.CreateShuffleVector(joined, memory.sources);
      is_whole ? tagged(builder_.CreateAlignedStore(wide, start, alignment, is_volatile))
               : tagged(builder_.CreateMaskedStore(wide, start, alignment, mask));
    }
    return loaded;
  }

  /// The leader's addresses, as 32-bit offsets from its object where that is possible.
  Value* addresses(unsigned part) {
    MapVector<Value*, APInt> indices;
    APInt constant(64, 0);
    Value* base = pointer_;
    while (values_.shapes.of(base).kind != Shape::uniform) {
      const auto* step = dyn_cast<GetElementPtrInst>(base);
      if (isa<AddrSpaceCastInst>(base) ||
          (step && step->collectOffset(leader_.getDataLayout(), 64, indices, constant))) {
        base = cast<Instruction>(base)->getOperand(0);
      } else {
        return values_.vector(pointer_, part);
      }
    }
    if (object_ == nullptr) return values_.vector(pointer_, part);

    Type* words = values_.vector_type(builder_.getInt32Ty());
    Value* offsets =
        values_.splat(values_.advance(offset_in_object(values_.first(base, part)), constant.getSExtValue()));
    for (const auto& [index, scale] : indices) {
      Value* narrow = builder_.CreateSExtOrTrunc(values_.vector(index, part), words);
      offsets = builder_.CreateAdd(offsets, builder_.CreateMul(narrow, ConstantInt::get(words, scale.trunc(32))));
    }
    return builder_.CreatePtrAdd(object_, offsets);
  }

  Loaded emit_indexed() {
    const auto bytes = static_cast<std::int64_t>(leader_.getDataLayout().getTypeStoreSize(type_).getFixedValue());
    auto* type = values_.vector_type(type_);
    Loaded loaded = nothing_yet();
    for (const unsigned part : owners()) {
      Value* first = addresses(part);
      for (const auto& [index, member] : enumerate(group_.members)) {
        Value* where =
            member.offset == 0 ? first : builder_.CreatePtrAdd(first, builder_.getInt64(member.offset * bytes));
        const Align alignment = getLoadStoreAlignment(member.access);
        if (is_load_) {
          loaded[(index * values_.tile.parts()) + part] =
              tagged(builder_.CreateMaskedGather(type, where, alignment, lanes(part), Constant::getNullValue(type)));
        } else {
          tagged(builder_.CreateMaskedScatter(values_.vector(member.access->getOperand(0), part), where, alignment,
                                              lanes(part)));
        }
      }
    }
    return loaded;
  }

  Values& values_;
  IRBuilder<>& builder_;
  const AccessGroup& group_;
  const Mask& mask_;
  Instruction& leader_;
  Value* pointer_;
  Type* type_;
  Shape address_;
  Shape shape_{.kind = Shape::varying};
  bool is_load_;
  bool checks_wrap_ = false;
  Value* object_ = nullptr;  ///< The start of the small object that holds every address, if it is known.
};

}  // namespace

void emit_access(Values& values, Instruction& access, const AccessGroup& group, const Mask& mask, bool small_objects) {
  if (&access != (isa<LoadInst>(access) ? group.members.front() : group.members.back()).access) return;
  Access(values, group, mask, small_objects).emit();
}

}  // namespace tenon::compiler
