// Chooses which work-items run in lockstep. Lanes go along the axis on which accesses lie closest together. More parts
// hide latency and share loads, until they run out of registers or the code grows too long.
#include <llvm/Analysis/TargetTransformInfo.h>

#include <algorithm>
#include <bit>

#include "common/passes.hpp"
#include "host/lowering.hpp"
#include "host/profile.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// Vector instructions in a tile's code.
constexpr unsigned longest_code = 2500;
/// Another axis must be this much cheaper than x.
constexpr double worth_turning = 0.85;

/// Of a tile that shows how columns and rows share values.
Profile sample_profile(Function& item, const Launches& launches, unsigned lanes) {
  Tile sample{.lanes = lanes};
  if (const auto [width, height, depth] = launches.extent(); launches.knows_local()) {
    sample.lanes = std::min(lanes, std::bit_ceil(width));
    sample.columns = std::bit_floor(std::clamp(width / lanes, 1U, 4U));
    sample.rows = std::min(height, 2U);
  }
  return profile_of(item, Shapes(item, seeds_of(item, launches, sample), sample));
}

/// The largest power of two, up to `most`, whose multiples of `unit` leave little of `size` over.
unsigned fitting(unsigned most, unsigned unit, unsigned size) {
  unsigned count = std::bit_floor(std::max(most, 1U));
  while (count > 1 && sdk::round_up(size, count * unit) * 8 > sdk::round_up(size, unit) * 9) count /= 2;
  return count;
}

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
    cost = sample_profile(item, launches, lanes).vector_cost / filled / (axis == 0 ? 1 : worth_turning);
  }
  std::ranges::sort(costs);
  launches.axes = {0, 1, 2};
  for (const auto& [place, best] : enumerate(costs)) {
    std::swap(launches.axes[place], *std::ranges::find(launches.axes, best.second));
  }
}

Tile choose_tile(Function& item, const Launches& launches, const TargetTransformInfo& target) {
  Tile tile{.lanes = vector_bits(target) / 32};
  if (launches.lockstep) return {tile.lanes, warp_width / tile.lanes};
  const auto [width, height, depth] = launches.extent();
  if (width == 1) return {};
  const Profile profile = sample_profile(item, launches, tile.lanes);
  if (profile.scalar_cost < profile.vector_cost && !profile.has_barrier) return {};
  // Code for any local size is what a first launch waits for, so it is the quickest to compile.
  if (!launches.knows_local()) return tile;

  tile.lanes = std::min(std::max(vector_bits(target) / profile.element_bits, 4U), std::bit_ceil(width));
  const unsigned register_bits =
      target.getNumberOfRegisters(target.getRegisterClassForType(true)) * vector_bits(target);
  const unsigned affordable = std::max(1U, longest_code / std::max(profile.instructions, 1U));
  const unsigned in_registers = register_bits / 2 / tile.lanes / std::max(profile.carried_bits, profile.element_bits);

  const Tile whole_group{tile.lanes, sdk::divide_up(width, tile.lanes), height};
  if (profile.has_barrier && !profile.has_divergent_loop && depth == 1 &&
      whole_group.parts() <= std::min(affordable, in_registers)) {
    return whole_group;
  }

  unsigned parts = profile.has_loop || profile.has_barrier || profile.has_narrow_access ? 4 : 2;
  // Each lane is a stream for the prefetcher, and rows often compete for one set of the cache.
  const unsigned most_columns = profile.walks_rows ? 1 : parts;
  if (profile.walks_rows) parts = 1;
  if (profile.rows_share_loads && height > 1 && !profile.has_divergent_loop) parts = 16;
  parts = std::min({parts, affordable, std::max(in_registers, 1U)});
  tile.columns = fitting(std::min(parts > 4 ? parts / 4 : parts, most_columns), tile.lanes, width);
  tile.rows = fitting(parts / tile.columns, 1, height);
  if (!profile.walks_rows) tile.columns = fitting(parts / tile.rows, tile.lanes, width);
  return tile;
}

}  // namespace tenon::compiler::host
