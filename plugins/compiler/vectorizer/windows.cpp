// Emits accesses whose lanes lie close together as wide ones, with shuffles unless they are in order.
//
//   a[2 * i], a[2 * i + 1]   =>   %w = load <16 x float>;  shuffle %w, <0, 2, ...>;  shuffle %w, <1, 3, ...>
//
// Masked stores are slow on many processors. In memory that only this thread uses, a store may instead write back
// what the unwanted positions held.
#include <llvm/Analysis/VectorUtils.h>

#include <bit>

#include "vectorizer/memory.hpp"

namespace tenon::compiler {
using namespace llvm;

Access::Loaded Access::emit_windows(Gaps gaps) {
  Loaded loaded = nothing_yet();
  for (const unsigned part : parts_) {
    const Window& window = windows_[part % values_.tile.columns];
    Value* start = values_.advance(lane_zero(part), window.start * bytes_);
    if (gaps == Gaps::rewritten || gaps == Gaps::read) start = or_spare(start, lanes_nearby(part, gaps));
    is_load_ ? load_window(window, start, gaps, part, loaded) : store_window(window, start, gaps, part);
  }
  return loaded;
}

/// For local memory: one vector from each part's first address, if that holds all that the part's active lanes want.
Access::Loaded Access::emit_permuted(function_ref<Loaded()> otherwise) {
  const unsigned count = values_.tile.lanes;
  SmallVector<std::pair<Value*, Value*>> starts_and_places;
  Mask near;
  for (const unsigned part : parts_) {
    const auto [base, offsets] = addresses(part);
    if (base == nullptr) return otherwise();
    Value* defined = builder_.CreateFreeze(offsets);
    Value* first = builder_.CreateExtractElement(defined, std::uint64_t{0});
    Value* distances = builder_.CreateSub(defined, values_.splat(first));
    Value* within = builder_.CreateAnd(distances, (count - 1) * bytes_);
    near.push_back(
        builder_.CreateOr(builder_.CreateICmpEQ(within, distances), builder_.CreateNot(values_.or_all(lanes(part)))));
    starts_and_places.emplace_back(builder_.CreatePtrAdd(base, first), builder_.CreateLShr(within, Log2_64(bytes_)));
  }
  const auto permute = [&] {
    Loaded loaded = nothing_yet();
    for (const auto& [part, found] : zip(parts_, starts_and_places)) {
      Value* window =
          builder_.CreateAlignedLoad(values_.vector_type(type_), or_spare(found.first, lanes(part)), Align());
      loaded_by(loaded, 0, part) = values_.pick(window, found.second);
    }
    return loaded;
  };
  return values_.choose(values_.all(near), permute, otherwise);
}

/// Whether the windows of a row are sure to lie close together.
bool Access::has_short_rows() const {
  return !address_.guarded && !checks_wrap_ && all_of(seq(values_.tile.width()), [&](unsigned lane) {
    return std::abs(address_.distance(0, lane)) <= (is_own() ? largest_window_bytes : cache_line);
  });
}

/// A page that holds what one active lane reads can be read anywhere.
Value* Access::stays_within_pages() {
  constexpr std::int64_t smallest_page = 4096;
  const unsigned together = has_short_rows() ? values_.tile.columns : 1;
  Value* holds = builder_.getTrue();
  for (const unsigned part : parts_) {
    if (part % together != 0) continue;
    const unsigned first = part % values_.tile.columns;
    std::int64_t start = 0;
    std::int64_t end = 0;
    for (const unsigned column : seq(first, first + together)) {
      const Window& window = windows_[column];
      const std::int64_t from =
          address_.distance(first * values_.tile.lanes, column * values_.tile.lanes) + (window.start * bytes_);
      start = std::min(start, from);
      end = std::max(end, from + (std::ssize(window.sources) * bytes_));
    }
    Value* address = builder_.CreatePtrToInt(values_.advance(lane_zero(part), start), builder_.getInt32Ty());
    holds = builder_.CreateAnd(builder_.CreateICmpULE(builder_.CreateAnd(address, smallest_page - 1),
                                                      builder_.getInt32(smallest_page - (end - start))),
                               holds);
  }
  return holds;
}

/// Lanes of which any active one proves that a part's window may be touched. Null if the tile's running proves it.
Value* Access::lanes_nearby(unsigned part, Gaps gaps) {
  if (!has_short_rows() || (gaps != Gaps::read && !is_own())) return lanes(part);
  const Shape row{.by_row = true};
  return address_.by_row ? values_.lanes_needing(row, values_.owner(row, part), mask_) : nullptr;
}

Value* Access::window_mask(const Window& window, Value* active, unsigned length) {
  const auto count = static_cast<int>(values_.tile.lanes);
  SmallVector<int> picks(length, count);
  for (const auto& [position, source] : enumerate(window.sources))
    picks[position] = source < 0 ? count : source % count;
  Value* all = values_.or_all(active);
  return builder_.CreateShuffleVector(all, Constant::getNullValue(all->getType()), picks);
}

void Access::load_window(const Window& window, Value* start, Gaps gaps, unsigned part, Loaded& loaded) {
  const auto span = static_cast<unsigned>(window.sources.size());
  const auto load = [&](unsigned from, unsigned length) {
    return tagged(builder_.CreateAlignedLoad(FixedVectorType::get(type_, length), values_.advance(start, from * bytes_),
                                             alignment_, leader_.isVolatile()));
  };
  // An odd length would be loaded in many small pieces, so the end is loaded apart, overlapping the start.
  const unsigned head = gaps == Gaps::masked ? span : std::bit_floor(span);
  const unsigned overlap = head == span ? 0 : (2 * head) - span;
  Value* wide = nullptr;
  if (gaps == Gaps::masked) {
    auto* type = FixedVectorType::get(type_, alignTo(span, values_.tile.lanes));
    wide = tagged(builder_.CreateMaskedLoad(type, start, alignment_,
                                            window_mask(window, lanes(part), type->getNumElements()),
                                            Constant::getNullValue(type)));
  } else {
    wide = head == span ? load(0, span) : concatenateVectors(builder_, {load(0, head), load(span - head, head)});
  }
  for (const auto& [member, positions] : enumerate(window.positions)) {
    SmallVector<int> picks = positions;
    for (int& pick : picks) pick += pick < static_cast<int>(head) ? 0 : static_cast<int>(overlap);
    loaded_by(loaded, member, part) = builder_.CreateShuffleVector(wide, picks);
  }
}

void Access::store_whole(Value* wide, Value* start) {
  const auto store = [&](Align alignment) {
    return tagged(builder_.CreateAlignedStore(wide, start, alignment, leader_.isVolatile()));
  };
  const std::uint64_t bytes = leader_.getDataLayout().getTypeStoreSize(wide->getType());
  if (!leader_.hasMetadata(stream_mark) || bytes % (cache_line / 4) != 0) {
    store(alignment_);
    return;
  }
  const Align needed = commonAlignment(Align(cache_line), bytes);
  Value* excess = builder_.CreateAnd(builder_.CreatePtrToInt(start, builder_.getInt64Ty()), needed.value() - 1);
  values_.choose(
      builder_.CreateIsNull(excess),
      [&] {
        store(needed)->setMetadata(LLVMContext::MD_nontemporal,
                                   MDNode::get(builder_.getContext(), ConstantAsMetadata::get(builder_.getInt32(1))));
        return Values::Results();
      },
      [&] {
        store(alignment_);
        return Values::Results();
      });
}

void Access::store_window(const Window& window, Value* start, Gaps gaps, unsigned part) {
  SmallVector<Value*> stored;
  for (std::size_t member = 0; member < group_.members.size(); ++member) stored.push_back(stored_by(member, part));
  SmallVector<int> picks = window.sources;
  picks.resize(alignTo(picks.size(), values_.tile.lanes), -1);
  Value* wide =
      builder_.CreateShuffleVector(stored.size() == 1 ? stored[0] : concatenateVectors(builder_, stored), picks);
  if (gaps == Gaps::none) {
    store_whole(wide, start);
    return;
  }
  Value* wanted = window_mask(window, lanes(part), picks.size());
  if (gaps == Gaps::masked) {
    tagged(builder_.CreateMaskedStore(wide, start, alignment_, wanted));
    return;
  }
  // These may reach into a neighbouring array, so they carry no alias scope.
  Value* old = builder_.CreateAlignedLoad(wide->getType(), start, alignment_);
  builder_.CreateAlignedStore(builder_.CreateSelect(wanted, wide, old), start, alignment_);
}

}  // namespace tenon::compiler
