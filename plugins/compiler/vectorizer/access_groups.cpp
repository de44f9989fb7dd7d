#include "vectorizer/access_groups.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

#include <algorithm>
#include <cstdlib>

#include "common/loops.hpp"
#include "vectorizer/memory.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// How many accesses back a group may start.
constexpr std::size_t longest_search = 64;
/// How far apart the members of a group without windows may lie.
constexpr std::int64_t longest_row_bytes = 128;

Value* pointer_of(Instruction& access) { return getLoadStorePointerOperand(&access); }

/// Whether the scopes of mark_disjoint_memory keep the two apart.
bool are_declared_apart(const Instruction& one, const Instruction& other) {
  const MDNode* own = one.getMetadata(LLVMContext::MD_alias_scope);
  const MDNode* excluded = other.getMetadata(LLVMContext::MD_noalias);
  return own != nullptr && excluded != nullptr && own->getNumOperands() > 0 &&
         all_of(own->operands(),
                [&](const MDOperand& scope) { return is_contained(excluded->operands(), scope.get()); });
}

std::optional<Window> window_of(const AccessGroup& group, const Shape& address, unsigned first_lane, unsigned lanes) {
  const std::int64_t bytes = element_bytes(*group.members.front().access);
  const std::int64_t longest =
      std::min<std::int64_t>(largest_window_bytes, lanes * std::max<std::int64_t>(4 * bytes, 16));
  std::vector<std::int64_t> places;
  for (const auto& member : group.members) {
    for (unsigned lane = first_lane; lane < first_lane + lanes; ++lane) {
      const std::int64_t offset = address.distance(first_lane, lane);
      if (offset % bytes != 0 || offset < -longest || offset > longest) return std::nullopt;
      places.push_back(member.offset + (offset / bytes));
    }
  }
  const auto [lowest, highest] = std::ranges::minmax(places);
  if ((highest - lowest + 1) * bytes > longest) return std::nullopt;

  Window window{.start = lowest};
  window.sources.assign(highest - lowest + 1, -1);
  window.positions.resize(group.members.size());
  for (const auto& [source, place] : enumerate(places)) {
    window.positions[source / lanes].push_back(static_cast<int>(place - lowest));
    window.has_repeats |= std::exchange(window.sources[place - lowest], static_cast<int>(source)) >= 0;
  }
  return window;
}

std::int64_t step_between_rows(Instruction& access, const SCEV* address, const Shapes& shapes,
                               ScalarEvolution& evolution) {
  const bool hides_rows = SCEVExprContains(address, [&](const SCEV* term) {
    if (const auto* walk = dyn_cast<SCEVAddRecExpr>(term)) return !walk->getLoop()->contains(&access);
    const auto* unknown = dyn_cast<SCEVUnknown>(term);
    return unknown != nullptr && !isa<Argument>(unknown->getValue()) && shapes.of(unknown->getValue()).by_row;
  });
  SmallVector<std::pair<Value*, unsigned>> next_row;
  for (Argument& id : access.getFunction()->args()) {
    if (shapes.of(&id).by_row) next_row.emplace_back(&id, 1);
  }
  return hides_rows ? 0 : step_of(address, next_row, evolution).value_or(0);
}

}  // namespace

std::int64_t element_bytes(const Instruction& access) {
  Type* type = getLoadStoreType(const_cast<Instruction*>(&access));
  return static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(type).getFixedValue());
}

const SCEV* address_of(Instruction& access, ScalarEvolution& evolution, bool small_objects) {
  return evolution.getPtrToIntExpr(evolution.getSCEV(pointer_of(access)),
                                   Type::getIntNTy(access.getContext(), small_objects ? 32 : 64));
}

std::optional<std::int64_t> constant_of(const SCEV* value) {
  const auto* constant = dyn_cast<SCEVConstant>(value);
  return constant != nullptr ? std::optional(constant->getAPInt().getSExtValue()) : std::nullopt;
}

std::optional<std::int64_t> step_of(const SCEV* address, ArrayRef<std::pair<Value*, unsigned>> ids,
                                    ScalarEvolution& evolution) {
  ValueToSCEVMapTy advanced;
  for (const auto& [id, step] : ids) {
    advanced[id] = evolution.getAddExpr(evolution.getSCEV(id), evolution.getConstant(id->getType(), step));
  }
  return constant_of(evolution.getMinusSCEV(SCEVParameterRewriter::rewrite(address, evolution, advanced), address));
}

SmallVector<Window> windows_of(const AccessGroup& group, const Shapes& shapes) {
  Instruction& leader = *group.members.front().access;
  const Shape address = shapes.of(pointer_of(leader));
  if (address.kind != Shape::strided) return {};
  SmallVector<Window> windows;
  for (unsigned first = 0; first < shapes.tile().width(); first += shapes.tile().lanes) {
    auto window = window_of(group, address, first, shapes.tile().lanes);
    if (!window || (window->has_repeats && isa<StoreInst>(leader))) return {};
    windows.push_back(std::move(*window));
  }
  return windows;
}

bool is_plain_access(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isVolatile() && !instruction.isAtomic();
}

std::optional<std::int64_t> Distances::between(Instruction& from, Instruction& to) const {
  if (getUnderlyingObject(pointer_of(from), 0) != getUnderlyingObject(pointer_of(to), 0)) return std::nullopt;
  return constant_of(evolution_.getMinusSCEV(address_of(to, evolution_, small_objects_),
                                             address_of(from, evolution_, small_objects_)));
}

bool Distances::may_overlap(Instruction& one, Instruction& other) const {
  if (are_declared_apart(one, other)) return false;
  const auto apart = between(one, other);
  return !apart || (*apart < element_bytes(one) && *apart > -element_bytes(other));
}

AccessGroups::AccessGroups(Function& function, const Shapes& shapes, bool small_objects) : shapes_(shapes) {
  LoopAnalyses analyses(function);
  const Distances distances(analyses.evolution, small_objects);
  for (BasicBlock& block : function) {
    SmallVector<Instruction*> earlier;
    for (Instruction& access : block) {
      if (!access.mayReadOrWriteMemory()) continue;
      const bool is_plain = is_plain_access(access);
      if (isa<LoadInst, StoreInst>(access)) {
        AccessGroup* home = is_plain ? join(access, ArrayRef(earlier).take_back(longest_search), distances) : nullptr;
        group_of_[&access] = home != nullptr ? home : &groups_.emplace_back(AccessGroup{{{&access, 0}}});
      }
      is_plain ? earlier.push_back(&access) : earlier.clear();
    }
  }
  for (AccessGroup& group : groups_) {
    Instruction& leader = *group.members.front().access;
    const Shape address = shapes.of(pointer_of(leader));
    if (shapes.tile().rows > 1 && is_plain_access(leader) && address.by_row && address.kind != Shape::uniform) {
      group.row_step =
          step_between_rows(leader, address_of(leader, analyses.evolution, small_objects), shapes, analyses.evolution);
    }
  }
}

AccessGroup* AccessGroups::join(Instruction& access, ArrayRef<Instruction*> earlier, const Distances& distances) {
  const Shape address = shapes_.of(pointer_of(access));
  const std::int64_t bytes = element_bytes(access);
  const bool is_dense =
      address.irregular.empty() && address.kind != Shape::varying && std::abs(address.stride) <= bytes;
  if (is_dense) return nullptr;
  for (const auto& [place, leader] : enumerate(earlier)) {
    AccessGroup& group = *group_of_.at(leader);
    if (group.members.front().access != leader || leader->getOpcode() != access.getOpcode() ||
        !CastInst::isBitCastable(getLoadStoreType(leader), getLoadStoreType(&access)) ||
        getLoadStoreType(leader)->isPointerTy() || shapes_.of(pointer_of(*leader)).by_row != address.by_row ||
        shapes_.of(pointer_of(*leader)).kind == Shape::uniform) {
      continue;
    }
    const auto apart = distances.between(*leader, access);
    if (!apart || *apart % bytes != 0 || *apart <= -longest_row_bytes || *apart >= longest_row_bytes) continue;
    group.members.push_back({&access, *apart / bytes});
    if (is_better_together(group) && can_move(group, earlier.drop_front(place), distances)) return &group;
    group.members.pop_back();
  }
  return nullptr;
}

/// The last member is the new one. It must fill gaps in a window, if there is one.
bool AccessGroups::is_better_together(const AccessGroup& group) const {
  if (std::ranges::count(group.members, group.members.back().offset, &AccessGroup::Member::offset) > 1) return false;
  const auto alone = windows_of({{group.members.front()}}, shapes_);
  if (alone.empty()) return true;
  const auto together = windows_of(group, shapes_);
  return !together.empty() && together[0].sources.size() < 2 * alone[0].sources.size() &&
         none_of(together, [](const Window& window) { return window.has_repeats; });
}

/// A new load moves up past the accesses since the group's first. A new store takes the group's others down past them.
bool AccessGroups::can_move(const AccessGroup& group, ArrayRef<Instruction*> earlier,
                            const Distances& distances) const {
  const ArrayRef members(group.members);
  const bool is_load = isa<LoadInst>(members.back().access);
  const auto overlaps = [&](Instruction* other) {
    return any_of(is_load ? members.take_back() : members.drop_back(),
                  [&](const AccessGroup::Member& member) { return distances.may_overlap(*member.access, *other); });
  };
  return none_of(earlier, [&](Instruction* other) {
    const AccessGroup& theirs = *group_of_.at(other);
    if (&theirs == &group) return false;
    if (isa<LoadInst>(other)) return !is_load && overlaps(other);
    return any_of(theirs.members, [&](const AccessGroup::Member& member) { return overlaps(member.access); });
  });
}

}  // namespace tenon::compiler
