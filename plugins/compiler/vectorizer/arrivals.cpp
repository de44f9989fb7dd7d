#include "vectorizer/arrivals.hpp"

namespace tenon::compiler {
using namespace llvm;

Arrival ArrivalAlgebra::along_edge(BasicBlock& from, BasicBlock& to, Arrival who) {
  who.block = &to;
  for (PHINode& phi : to.phis()) {
    who.phis.push_back(values_.widen_to(values_.shapes.of(&phi), phi.getIncomingValueForBlock(&from)));
  }
  return who;
}

Arrival ArrivalAlgebra::nobody(BasicBlock& block) {
  Arrival none{.block = &block, .taken = builder_.getFalse()};
  for (PHINode& phi : block.phis()) {
    none.phis.push_back(values_.widen_to(values_.shapes.of(&phi), PoisonValue::get(phi.getType())));
  }
  return none;
}

Value* ArrivalAlgebra::anybody(const Arrival& arrival) {
  return arrival.mask_may_be_empty ? builder_.CreateLogicalAnd(arrival.taken, values_.any(arrival.mask))
                                   : arrival.taken;
}

Value* ArrivalAlgebra::everybody(const Arrival& arrival) {
  return builder_.CreateLogicalAnd(arrival.taken, values_.all(arrival.mask));
}

Mask ArrivalAlgebra::spelled_out(const Mask& mask) const {
  return mask.empty() ? Mask(values_.tile.parts(), values_.or_all(nullptr)) : mask;
}

Mask ArrivalAlgebra::lanes(const Arrival& arrival) {
  Mask mask = spelled_out(arrival.mask);
  if (arrival.taken == builder_.getTrue()) return mask;
  for (Value*& part : mask) part = builder_.CreateSelect(arrival.taken, part, Constant::getNullValue(part->getType()));
  return mask;
}

void ArrivalAlgebra::combine_phis(Arrival& into, const Arrival& other, Combine combine) {
  if (into.block == nullptr) return;
  for (const auto& [index, phi] : enumerate(into.block->phis())) {
    const Pieces ours = into.phis[index];
    const Pieces& theirs = other.phis[index];
    into.phis[index] = values_.build(values_.shapes.of(&phi), [&](unsigned part) {
      Piece piece;
      for (const auto field : Piece::fields) {
        if (ours[part].*field != nullptr) piece.*field = combine(ours[part].*field, theirs[part].*field, part);
      }
      return piece;
    });
  }
}

void ArrivalAlgebra::add(Arrival& into, const Arrival& more) {
  const Mask theirs = lanes(more);
  // At a block that is not divergent, only one of the two has any work-item.
  Value* only_theirs = values_.shapes.is_divergent(into.block) ? nullptr : anybody(more);
  combine_phis(into, more, [&](Value* ours, Value* other, unsigned part) {
    return builder_.CreateSelect(only_theirs != nullptr ? only_theirs : theirs[part], other, ours);
  });

  if (into.mask == more.mask) {
    into.taken = builder_.CreateOr(into.taken, more.taken);
    into.mask_may_be_empty |= more.mask_may_be_empty;
    return;
  }
  into.mask = lanes(into);
  for (auto [ours, other] : zip(into.mask, theirs)) ours = builder_.CreateOr(ours, other);
  into.taken = builder_.getTrue();
  into.mask_may_be_empty = true;
}

void ArrivalAlgebra::add(Arrivals& pending, const Arrivals& more) {
  for (const auto& [place, arrival] : more) {
    if (const auto [known, is_new] = pending.try_emplace(place, arrival); !is_new) add(known->second, arrival);
  }
}

BranchInst& ArrivalAlgebra::fork(Value* condition, Arrivals& pending, const Mask& known, function_ref<void()> then,
                                 function_ref<void()> otherwise) {
  std::array ends{values_.new_block(), values_.new_block()};
  BasicBlock* after = values_.new_block();
  BranchInst& branch = *builder_.CreateCondBr(condition, ends[0], ends[1]);
  std::array<Arrivals, 2> sides;
  const Arrivals before = pending;
  for (const int side : {0, 1}) {
    builder_.SetInsertPoint(ends[side]);
    (side == 0 ? then : otherwise)();
    ends[side] = builder_.CreateBr(after)->getParent();
    sides[side] = std::exchange(pending, before);
  }

  builder_.SetInsertPoint(after);
  const auto join = [&](Value* left, Value* right, unsigned /*part*/ = 0) -> Value* {
    if (left == right) return left;
    PHINode* phi = builder_.CreatePHI(left->getType(), 2);
    phi->addIncoming(left, ends[0]);
    phi->addIncoming(right, ends[1]);
    return phi;
  };
  for (const int side : {0, 1}) {
    for (const auto& [place, arrival] : sides[side]) {
      if (sides[1 - side].contains(place)) continue;
      Arrival none = arrival.block != nullptr ? nobody(*arrival.block) : Arrival{.taken = builder_.getFalse()};
      if (arrival.mask == known) none.mask = known;
      sides[1 - side][place] = std::move(none);
    }
  }
  pending = std::move(sides[0]);
  for (auto& [place, left] : pending) {
    const Arrival& right = sides[1].at(place);
    combine_phis(left, right, join);
    left.taken = join(left.taken, right.taken);
    left.mask_may_be_empty |= right.mask_may_be_empty;
    if (left.mask == right.mask) continue;
    left.mask = spelled_out(left.mask);
    const Mask theirs = spelled_out(right.mask);
    for (auto [ours, other] : zip(left.mask, theirs)) ours = join(ours, other);
  }
  return branch;
}

void ArrivalAlgebra::start_carrying(Arrival& arrival, BasicBlock* before, bool with_mask) {
  const auto carry = [&](Value* initial, Value* /*same*/ = nullptr, unsigned /*part*/ = 0) -> Value* {
    PHINode* phi = builder_.CreatePHI(initial->getType(), 2);
    phi->addIncoming(initial, before);
    return phi;
  };
  combine_phis(arrival, Arrival(arrival), carry);
  if (!with_mask) return;
  for (Value*& part : arrival.mask) part = carry(part);
}

void ArrivalAlgebra::finish_carrying(const Arrival& carried, const Arrival& next, bool with_mask) {
  const auto close = [&](Value* phi, Value* value, unsigned /*part*/ = 0) {
    cast<PHINode>(phi)->addIncoming(value, builder_.GetInsertBlock());
    return phi;
  };
  Arrival copy = carried;
  combine_phis(copy, next, close);
  if (!with_mask) return;
  for (const auto [phi, value] : zip(carried.mask, lanes(next))) close(phi, value);
}

}  // namespace tenon::compiler
