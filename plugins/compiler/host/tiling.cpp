// Lanes go along the axis on which accesses lie closest together. More parts hide latency and share loads, until they
// run out of registers or the code grows too long.
#include "host/tiling.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>

#include <algorithm>
#include <bit>

#include "common/editing.hpp"
#include "common/passes.hpp"
#include "host/lowering.hpp"
#include "host/profile.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// Vector instructions in a tile's code.
constexpr unsigned longest_code = 2500;
/// Of a tile, so that they stay in the cache.
constexpr std::uint64_t most_private_bytes = 128U << 10;

/// Another axis must be this much cheaper than x.
constexpr double worth_turning = 0.85;

/// Bundles come first where they cost less than one share of tiles, and are tried up to the other.
constexpr double clear_bundles = 0.6;
constexpr double doubtful_bundles = 1.7;
/// One work-item at a time is tried early up to this share of the cost of tiles.
constexpr double doubtful_scalars = 3;
constexpr std::uint64_t nearest_cache_bytes = 32U << 10;

/// Of a tile that shows how columns and rows share values.
Profile sample_profile(Function& item, const Launches& launches, unsigned lanes, Detail detail) {
  Tile sample{.lanes = lanes};
  if (const auto [width, height, depth] = launches.extent(); launches.knows_local()) {
    sample.lanes = std::min(lanes, std::bit_ceil(width));
    sample.columns = std::bit_floor(std::clamp(width / lanes, 1U, 4U));
    sample.rows = std::min(height, 2U);
  }
  const auto profile_for = [&](const Tile& tile) {
    return profile_of(item, Shapes(item, seeds_of(item, launches, tile), tile), detail);
  };
  Profile profile = profile_for(sample);
  if (!profile.has_divergent_loop || sample.rows == 1) return profile;
  Profile in_one_row = profile_for({sample.lanes, sample.columns});
  in_one_row.rows_diverge = true;
  return in_one_row.has_divergent_loop ? profile : in_one_row;
}

/// The largest power of two, up to `most`, whose multiples of `unit` leave little of `size` over.
unsigned fitting(unsigned most, unsigned unit, unsigned size) {
  unsigned count = std::bit_floor(std::max(most, 1U));
  while (count > 1 && sdk::round_up(size, count * unit) * 8 > sdk::round_up(size, unit) * 9) count /= 2;
  return count;
}

class TileChoice {
 public:
  TileChoice(const Profile& profile, const Launches& launches, const TargetTransformInfo& target)
      : profile_(profile),
        extent_(launches.extent()),
        lanes_(std::min(std::max(vector_bits(target) / profile.element_bits, 4U), std::bit_ceil(extent_[0]))),
        lane_bits_(target.getNumberOfRegisters(target.getRegisterClassForType(true)) * vector_bits(target) / lanes_),
        affordable_(std::clamp<std::uint64_t>(most_private_bytes / lanes_ / (profile.private_bytes + 1), 1,
                                              std::max(1U, longest_code / (profile.instructions + 1)))),
        in_registers_(std::max(1U, lane_bits_ / 2 / std::max(profile.carried_bits, profile.element_bits))) {}

  [[nodiscard]] Tile likeliest() const {
    const auto [width, height, depth] = extent_;
    const Tile whole_group{lanes_, sdk::divide_up(width, lanes_), height};
    if (profile_.has_barrier && !profile_.has_divergent_loop && depth == 1 &&
        whole_group.parts() <= std::min(affordable_, in_registers_)) {
      return whole_group;
    }
    const unsigned parts = profile_.has_barrier && !profile_.walks_rows
                               ? std::min(4U, in_registers_)
                               : quickest_parts(profile_.stretches, 4, lane_bits_);
    if (profile_.rows_diverge) return arranged(std::max(parts, std::min(8U, in_registers_)), 8);
    if (height == 1) return arranged(parts, parts);
    if (profile_.rows_share_loads && !profile_.has_divergent_loop) {
      const unsigned most = std::min({16U, in_registers_, affordable_});
      return arranged(most, std::min(most > 4 ? most / 4 : most, profile_.walks_rows ? parts : 4));
    }
    if (profile_.has_barrier) return arranged(parts, parts);
    if (profile_.closest_rows != 0) return arranged(std::max<unsigned>(16 / profile_.closest_rows, 4), 1);
    if (profile_.is_stencil) return arranged(std::max(parts, 2U), 1);
    // Work-items that lie close together tend to leave a loop together.
    return arranged(parts, profile_.has_divergent_loop ? std::max(parts / 2, 1U) : parts);
  }

  /// With rows in place of columns, and with twice and half the parts.
  [[nodiscard]] std::array<Tile, 3> neighbours_of(const Tile& tile) const {
    const unsigned parts = std::bit_floor(tile.parts());
    const unsigned more = parts < 16 && parts <= affordable_ ? 2 * parts : parts;
    const bool is_wide = tile.columns >= tile.rows;
    return {fitted(parts, is_wide ? 1 : parts), fitted(more, tile.rows == 1 ? more : tile.columns),
            fitted(std::max(parts / 2, 1U), is_wide ? std::max(tile.columns / 2, 1U) : tile.columns)};
  }

 private:
  [[nodiscard]] Tile arranged(unsigned parts, unsigned most_columns) const {
    return fitted(std::min(parts, affordable_), most_columns);
  }

  [[nodiscard]] Tile fitted(unsigned parts, unsigned most_columns) const {
    Tile tile{lanes_, fitting(std::min(parts, most_columns), lanes_, extent_[0])};
    if (!profile_.rows_diverge) tile.rows = fitting(parts / tile.columns, 1, extent_[1]);
    if (!profile_.walks_rows) tile.columns = fitting(parts / tile.rows, lanes_, extent_[0]);
    return tile;
  }

  const Profile& profile_;
  std::array<std::uint32_t, 3> extent_;
  unsigned lanes_;
  unsigned lane_bits_;  ///< Of all registers.
  unsigned affordable_;
  unsigned in_registers_;
};

}  // namespace

unsigned vector_bits(const TargetTransformInfo& target) {
  return std::max<unsigned>(128, target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue());
}

bool is_vector_code_already(Function& item) {
  const auto is_long = [](const Value* value) {
    const auto* vector = dyn_cast<FixedVectorType>(value->getType());
    return vector != nullptr && vector->getNumElements() >= 8;
  };
  int balance = 0;
  bool stores_narrow_elements = false;
  for (const Instruction& instruction : instructions(item)) {
    if (isa<PHINode>(instruction) || is_call_to(instruction, barrier_name)) return false;
    if (const auto* store = dyn_cast<StoreInst>(&instruction); store != nullptr && is_long(store->getValueOperand())) {
      stores_narrow_elements |= store->getValueOperand()->getType()->getScalarSizeInBits() < 32;
    }
    if (isa<BinaryOperator, CallInst, SelectInst, StoreInst>(instruction))
      balance += any_of(instruction.operand_values(), is_long) ? 2 : -1;
  }
  return balance > 0 || stores_narrow_elements;
}

Shapes sample_shapes(Function& item, const Launches& launches) {
  constexpr Tile sample{.lanes = 4, .rows = 2};
  return {item, seeds_of(item, launches, sample), sample};
}

void choose_axes(Function& item, Launches& launches, const TargetTransformInfo& target) {
  // Code for any local size turns only where the runtime is free to choose one that suits it.
  if (launches.lockstep || launches.linear || (!launches.knows_local() && !launches.kernel.ungrouped())) return;
  const unsigned lanes = vector_bits(target) / 32;
  SmallVector<std::pair<double, unsigned>> costs;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const bool is_used = !item.getArg(global_id_parameter + axis)->use_empty() || launches.knows_local();
    if (launches.knows_local() ? launches.local[axis] > 1 : axis == 0 || is_used) costs.emplace_back(0, axis);
  }
  for (auto& [cost, axis] : costs) {
    if (costs.size() == 1) break;
    launches.axes = {axis, (axis + 1) % 3, (axis + 2) % 3};
    const unsigned filled = launches.knows_local() ? std::min(lanes, launches.local[axis]) : lanes;
    cost = sample_profile(item, launches, lanes, Detail::costs).vector_cost / filled / (axis == 0 ? 1 : worth_turning);
  }
  std::ranges::sort(costs);
  launches.axes = {0, 1, 2};
  for (const auto& [place, best] : enumerate(costs)) {
    std::swap(launches.axes[place], *std::ranges::find(launches.axes, best.second));
  }
}

std::vector<Form> list_forms(Function& item, const Launches& launches, const TargetTransformInfo& target) {
  const Tile one_vector{.lanes = vector_bits(target) / 32};
  if (launches.lockstep) return {{{one_vector.lanes, warp_width / one_vector.lanes}}};
  if (launches.extent()[0] == 1) return {{}};
  const Profile profile =
      sample_profile(item, launches, one_vector.lanes, launches.is_awaited() ? Detail::costs : Detail::all);
  const bool favours_scalars = profile.scalar_cost < profile.vector_cost && !profile.has_barrier;
  if (launches.is_awaited()) return {{favours_scalars ? Tile() : one_vector}};

  const TileChoice choice(profile, launches, target);
  const Tile tile = choice.likeliest();
  const bool keeps_order = tile.parts() > 1 && !profile.is_stencil && has_long_chains(profile.stretches);
  const Form likeliest{tile, keeps_order ? Order::kept : Order::scheduled};
  const auto bundle = estimate_bundle(item, launches, one_vector.lanes);
  const auto bundled = [&](bool is_wide) {
    return Form{.tile = {one_vector.lanes, is_wide ? 2U : 1U}, .plan = Form::bundled};
  };
  const bool may_bundle = bundle && bundle->cost < doubtful_bundles * profile.tile_cost;
  const bool widens_bundles = may_bundle && 2 * bundle->bytes <= nearest_cache_bytes;
  const Shapes shapes = sample_shapes(item, launches);

  std::vector<Form> forms;
  const auto add_if = [&](bool is_promising, const Form& form) {
    if (is_promising && !is_contained(forms, form)) forms.push_back(form);
  };
  add_if(may_bundle && bundle->cost < clear_bundles * profile.tile_cost, bundled(widens_bundles));
  add_if(favours_scalars, {});
  add_if(true, likeliest);
  add_if(may_bundle, bundled(widens_bundles));
  add_if(find_loop_to_repack(item, launches, shapes) != nullptr,
         {.tile = {one_vector.lanes, 4}, .plan = Form::repacked});
  add_if(!find_streamed_stores(item, launches, shapes).empty(), {tile, likeliest.order, Form::streamed});
  if (favours_scalars) return forms;
  add_if(profile.has_divergent_loop ||
             (!profile.has_barrier && profile.scalar_cost < doubtful_scalars * profile.vector_cost),
         {});
  for (const Tile& other : choice.neighbours_of(tile)) add_if(true, {other, likeliest.order});
  add_if(profile.has_narrow_accesses && tile.columns % 2 == 0,
         {{2 * tile.lanes, tile.columns / 2, tile.rows}, likeliest.order});
  add_if(profile.has_prefetches, {tile, likeliest.order, Form::plain});
  add_if(may_bundle, bundled(!widens_bundles));
  add_if(tile.parts() > 1, {tile, keeps_order ? Order::scheduled : Order::kept});
  add_if(!profile.has_barrier, {});
  return forms;
}

}  // namespace tenon::compiler::host
