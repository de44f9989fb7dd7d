// Chooses how to emit loads and stores, by the shape of their address and by what the processor does well. Inactive
// lanes write no memory that another thread can see, and read none that could be missing.
//
//   uniform           one scalar access
//   close together    windows.cpp: wide accesses and shuffles, if the guards of all parts hold
//   anything else     scattered.cpp
//
// Where objects are small, two active lanes cannot lie on either side of a 32-bit wrap: their addresses would be 4 GiB
// apart. Such addresses need no wrap guard, and a gather needs only 32-bit offsets.
#include "vectorizer/memory.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "common/program.hpp"

namespace tenon::compiler {
using namespace llvm;

bool is_local_memory(const Value* pointer) {
  const auto is_local = [](const Value* value) { return value->getType()->getPointerAddressSpace() == local_space; };
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return is_local(pointer) || all_of(objects, is_local);
}

Access::Access(Values& values, const AccessGroup& group, Mask mask, const VectorizerOptions& options)
    : values_(values),
      builder_(values.builder),
      group_(group),
      options_(options),
      members_in_row_(group.members.size()),
      windows_(windows_of(group, values.shapes)),
      mask_(std::move(mask)),
      leader_(*group.members.front().access),
      pointer_(getLoadStorePointerOperand(&leader_)),
      type_(getLoadStoreType(&leader_)),
      bytes_(element_bytes(leader_)),
      alignment_(commonAlignment(getLoadStoreAlignment(&leader_), bytes_)),
      address_(values.shapes.of(pointer_)),
      is_load_(isa<LoadInst>(leader_)),
      is_hot_(options.is_tuned && values.shapes.loops().getLoopFor(leader_.getParent()) != nullptr) {
  SmallVector<const Value*> objects;
  if (options.small_objects) getUnderlyingObjects(pointer_, objects, nullptr, 0);
  if (objects.size() == 1 && values.shapes.of(objects[0]).is_scalar()) {
    object_ = values.first(const_cast<Value*>(objects[0]), 0);
  }
  checks_wrap_ = address_.may_wrap && (!options.small_objects || (!mask_.empty() && object_ == nullptr));
  for (const auto& member : group.members) shape_.by_row |= values.shapes.of(member.access).by_row;
  for (const unsigned part : seq(values.tile.parts())) {
    if (values.owner(shape_, part) == part) parts_.push_back(part);
  }
}

Access::Access(const Access& first_row, const AccessGroup& rows)
    : Access(first_row.values_, rows, {}, first_row.options_) {
  members_in_row_ = first_row.members_in_row_;
  erase_if(parts_, [&](unsigned part) { return part >= values_.tile.columns; });
}

void Access::emit(bool guards_hold) {
  if (address_.kind == Shape::uniform) {
    is_load_ ? load_uniform() : store_uniform();
    return;
  }
  if (leader_.hasMetadata(prefetch_mark) && !windows_.empty()) prefetch();
  Loaded loaded = emit_best(guards_hold);
  for (std::size_t member = 0; is_load_ && member < group_.members.size(); ++member) {
    const Instruction* load = group_.members[member].access;
    values_.set(load, values_.build(shape_, [&](unsigned part) {
      return Piece{.vector =
                       builder_.CreateBitCast(loaded_by(loaded, member, part), values_.vector_type(load->getType()))};
    }));
  }
}

Access::Loaded Access::nothing_yet() const {
  return Loaded(is_load_ ? group_.members.size() * values_.tile.parts() : 0);
}

unsigned Access::part_of(std::size_t member, unsigned part) const {
  return part + (member / members_in_row_ * values_.tile.columns);
}

Value*& Access::loaded_by(Loaded& loaded, std::size_t member, unsigned part) const {
  return loaded[(member % members_in_row_ * values_.tile.parts()) + part_of(member, part)];
}

Value* Access::stored_by(std::size_t member, unsigned part) {
  return builder_.CreateBitCast(values_.vector(group_.members[member].access->getOperand(0), part_of(member, part)),
                                values_.vector_type(type_));
}

Value* Access::lanes(unsigned part) { return values_.lanes_needing(shape_, part, mask_); }

Instruction* Access::tagged(Instruction* made) const {
  made->copyMetadata(leader_, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  return made;
}

/// A harmless address in place of one for which no lane is active.
Value* Access::or_spare(Value* address, Value* active) {
  if (active == nullptr) return address;
  return builder_.CreateSelect(values_.any(active), address,
                               builder_.CreateAddrSpaceCast(values_.stack_slot(0), address->getType()));
}

Value* Access::offset_in_object(Value* pointer) {
  return builder_.CreateSub(builder_.CreatePtrToInt(pointer, builder_.getInt32Ty()),
                            builder_.CreatePtrToInt(object_, builder_.getInt32Ty()));
}

/// Where lane 0 would be if it followed the active lanes.
Value* Access::lane_zero(unsigned part) {
  const unsigned column = part % values_.tile.columns;
  if (part > column && group_.row_step != 0 && mask_.empty() && !address_.guarded && !checks_wrap_) {
    // So LLVM sees which loads the rows share.
    return values_.advance(lane_zero(column), part / values_.tile.columns * group_.row_step);
  }
  const unsigned from = address_.guarded || checks_wrap_ ? column : 0;
  Value* address = values_.first(pointer_, part - column + from);
  if (address_.may_wrap && !checks_wrap_ && !mask_.empty()) {
    address = builder_.CreatePtrAdd(object_, offset_in_object(address));
  }
  return values_.advance(address, address_.distance(from * values_.tile.lanes, column * values_.tile.lanes));
}

void Access::load_uniform() {
  values_.set(&leader_, values_.build(address_, [&](unsigned part) {
    Value* active = address_.by_row ? values_.lanes_needing(address_, part, mask_) : nullptr;
    Instruction* load = leader_.clone();
    load->setOperand(0, or_spare(values_.first(pointer_, part), active));
    if (active != nullptr) load->dropUBImplyingAttrsAndMetadata();
    return Piece{.first = tagged(builder_.Insert(load))};
  }));
}

/// Work-items that store to one address race, so the value of any active one will do.
void Access::store_uniform() {
  Value* stored = leader_.getOperand(0);
  const Shape shape = values_.shapes.of(&leader_);
  for (unsigned part = 0; part < values_.tile.parts(); ++part) {
    if (values_.owner(shape, part) != part) continue;
    Value* active = shape.is_scalar() ? nullptr : values_.lanes_needing(shape, part, mask_);
    Value* scalar = values_.first(stored, part);
    if (shape.kind != Shape::uniform) {
      Value* bits = builder_.CreateBitCast(values_.or_all(active), builder_.getIntNTy(values_.tile.lanes));
      Value* lane = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder_.getFalse());
      scalar =
          builder_.CreateExtractElement(values_.vector(stored, part), builder_.CreateAnd(lane, values_.tile.lanes - 1));
    }
    Instruction* store = leader_.clone();
    store->setOperand(0, scalar);
    store->setOperand(1, or_spare(values_.first(pointer_, part), active));
    builder_.Insert(store);
  }
}

void Access::prefetch() {
  const std::int64_t ahead =
      mdconst::extract<ConstantInt>(leader_.getMetadata(prefetch_mark)->getOperand(0))->getSExtValue();
  const std::uint64_t parts_in_line = std::max<std::uint64_t>(cache_line / (windows_[0].sources.size() * bytes_), 1);
  for (const unsigned part : parts_) {
    if (part % values_.tile.columns % parts_in_line == 0) values_.prefetch(values_.advance(lane_zero(part), ahead), 2);
  }
}

SmallVector<Value*> Access::guards() {
  SmallVector<Value*> found;
  for (const unsigned part : parts_) {
    if (address_.guarded) found.push_back(values_.piece(pointer_, part).guard);
    if (checks_wrap_) found.push_back(values_.piece(pointer_, part).wrap_guard);
  }
  return found;
}

Access::Loaded Access::emit_best(bool guards_hold) {
  if (windows_.empty()) return rows_adjoin() ? emit_rows_together() : emit_scattered();
  if (guards_hold || guards().empty()) return emit_unguarded();
  if (!is_hot_ || parts_.size() == 1) {
    return values_.choose(
        builder_.CreateAnd(guards()), [&] { return emit_unguarded(); }, [&] { return emit_off_guard(); });
  }
  // A guard that fails in one part seldom fails in the next.
  Loaded loaded = nothing_yet();
  for (const unsigned part : parts_) {
    Access alone = *this;
    alone.parts_ = {part};
    for (auto [ours, theirs] : zip(loaded, alone.emit_best(false))) ours = theirs != nullptr ? theirs : ours;
  }
  return loaded;
}

Access::Loaded Access::emit_off_guard() {
  const auto emit_anyhow = [&] { return is_hot_ || has_native_form(type_) ? emit_scattered() : emit_item_loop(); };
  // In a group's small arrays most tiles lie at an edge, where an index is clamped.
  const bool may_be_clamped = options_.is_tuned && is_load_ && group_.members.size() == 1 &&
                              is_local_memory(pointer_) && address_.stride == bytes_ && bytes_ == 4 &&
                              alignment_ >= bytes_ && !leader_.isVolatile();
  return may_be_clamped ? emit_permuted(emit_anyhow) : emit_anyhow();
}

/// Whether no other thread uses the memory in and around the windows.
bool Access::is_own() const {
  return is_local_memory(pointer_) ||
         (leader_.hasMetadata(interleaved_mark) && address_.stride == bytes_ && !address_.guarded);
}

Access::Loaded Access::emit_unguarded() {
  const auto in_any = [&](auto has) { return any_of(windows_, has); };
  const bool has_gaps = in_any([](const Window& window) { return is_contained(window.sources, -1); });
  // Only the widest vector units shuffle across their whole width as quickly as within blocks.
  const bool transposes =
      is_hot_ && is_load_ && bytes_ >= 4 && group_.members.size() >= 3 && bytes_ * values_.tile.lanes <= 32;
  if (mask_.empty() && transposes && !address_.guarded) return emit_scattered();
  // Between two active lanes lies the same object, so a load may read the gaps there.
  if (mask_.empty() && (is_load_ || !has_gaps)) return emit_windows(Gaps::none);
  if (is_load_ && !in_any([](const Window& window) { return window.sources.size() > 1; })) {
    return emit_windows(Gaps::rewritten);
  }

  Type* vector = values_.vector_type(type_);
  const bool can_mask = (is_load_ ? options_.target.isLegalMaskedLoad(vector, alignment_)
                                  : options_.target.isLegalMaskedStore(vector, alignment_)) &&
                        !in_any([](const Window& window) { return window.has_repeats; });
  const bool masks_quickly =
      can_mask && (is_load_ || options_.target.getMaskedMemoryOpCost(Instruction::Store, vector, alignment_, 0) <=
                                   options_.target.getMemoryOpCost(Instruction::Store, vector, alignment_, 0) * 2);
  if (is_own() && (!masks_quickly || (is_load_ && (has_gaps || has_short_rows()))))
    return emit_windows(Gaps::rewritten);
  if (masks_quickly) return emit_windows(Gaps::masked);
  if (is_load_) {
    return values_.choose(
        stays_within_pages(), [&] { return emit_windows(Gaps::read); }, [&] { return emit_item_loop(); });
  }
  if (has_gaps) return emit_scattered();

  Access unmasked = *this;
  unmasked.mask_.clear();
  return values_.choose(
      values_.all(mask_), [&] { return unmasked.emit_windows(Gaps::none); },
      [&] { return can_mask ? emit_windows(Gaps::masked) : emit_item_loop(); });
}

}  // namespace tenon::compiler
