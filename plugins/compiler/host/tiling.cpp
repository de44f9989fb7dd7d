// Chooses how many work-items run in lockstep. More parts hide latency and share loads, until they run out of
// registers or the code grows too long.
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <bit>

#include "common/loops.hpp"
#include "common/passes.hpp"
#include "host/lowering.hpp"
#include "vectorizer/shapes.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// Vector instructions in a tile's code.
constexpr unsigned longest_code = 4000;

struct Profile {
  unsigned instructions = 0;
  unsigned carried_registers = 0;  ///< The most that one innermost loop keeps from iteration to iteration.
  bool has_loop = false;
  bool has_barrier = false;
  bool has_divergent_loop = false;
  bool rows_share_loads = false;
  bool has_narrow_access = false;
  bool walks_rows = false;
};

void add_loop(Profile& profile, const Loop& loop, const Shapes& shapes) {
  profile.has_loop = true;
  profile.has_divergent_loop |= shapes.is_divergent(&loop);
  unsigned registers = 0;
  for (const PHINode& phi : loop.getHeader()->phis()) {
    if (shapes.of(&phi).kind != Shape::varying) continue;
    registers += divideCeil(phi.getDataLayout().getTypeSizeInBits(phi.getType()), 32);
  }
  profile.carried_registers = std::max(profile.carried_registers, registers);
}

Profile profile_of(Function& item, const Shapes& shapes) {
  Profile profile;
  for (const Loop* loop : shapes.loops().getLoopsInPreorder()) add_loop(profile, *loop, shapes);
  LoopAnalyses analyses(item);
  profile.walks_rows = any_of(analyses.loops.getLoopsInPreorder(), [&](const Loop* loop) {
    return step_along_rows(*loop, shapes, analyses.evolution) != 0;
  });
  for (Instruction& instruction : instructions(item)) {
    const Shape shape = shapes.of(&instruction);
    profile.instructions += shape.is_scalar() ? 0 : 1;
    profile.has_barrier |= is_call_to(instruction, barrier_name);
    if (!isa<LoadInst, StoreInst>(instruction) || shape.kind == Shape::uniform) continue;
    profile.has_narrow_access |= item.getDataLayout().getTypeSizeInBits(getLoadStoreType(&instruction)) < 32;
    profile.rows_share_loads |= !shape.by_row && shapes.loops().getLoopFor(instruction.getParent()) != nullptr;
  }
  return profile;
}

/// The largest power of two, up to `most`, whose multiples of `unit` leave little of `size` over.
unsigned fitting(unsigned most, unsigned unit, unsigned size) {
  unsigned count = std::bit_floor(std::max(most, 1U));
  while (count > 1 && sdk::round_up(size, count * unit) * 8 > sdk::round_up(size, unit) * 9) count /= 2;
  return count;
}

}  // namespace

Tile choose_tile(Function& item, const Launches& launches, TargetMachine& machine) {
  const TargetTransformInfo target = machine.getTargetTransformInfo(item);
  const auto vector_bits = target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
  Tile tile{.lanes = std::max(4U, static_cast<unsigned>(vector_bits / 32))};
  if (launches.lockstep) return {tile.lanes, warp_width / tile.lanes};
  // Code for any local size is what a first launch waits for, so it is the quickest to compile.
  if (!launches.knows_local()) return tile;

  const unsigned width = launches.linear ? launches.group_size() : launches.local[0];
  const unsigned height = launches.linear ? 1 : launches.local[1];
  if (width == 1) return {};
  tile.lanes = std::min(tile.lanes, std::bit_ceil(width));

  const Tile sample{.lanes = tile.lanes,
                    .columns = sdk::divide_up(std::min(width, 4 * tile.lanes), tile.lanes),
                    .rows = std::min(height, 2U)};
  const Profile profile = profile_of(item, Shapes(item, seeds_of(item, launches, sample), sample));
  const unsigned registers = target.getNumberOfRegisters(target.getRegisterClassForType(true));
  const unsigned affordable = std::max(1U, longest_code / std::max(profile.instructions, 1U));
  const unsigned in_registers = registers / 2 / std::max(profile.carried_registers, 1U);

  const Tile whole_group{tile.lanes, sdk::divide_up(width, tile.lanes), height};
  if (profile.has_barrier && !profile.has_divergent_loop && (launches.linear || launches.local[2] == 1) &&
      whole_group.parts() <= std::min(affordable, in_registers)) {
    return whole_group;
  }

  unsigned parts = profile.has_loop || profile.has_barrier || profile.has_narrow_access ? 4 : 2;
  if (profile.rows_share_loads && height > 1 && !profile.has_divergent_loop) parts = 16;
  // Each lane is a stream for the prefetcher, and rows often compete for one set of the cache.
  if (profile.walks_rows && parts <= 4) parts = 1;
  parts = std::min({parts, affordable, std::max(in_registers, 1U)});
  tile.columns = fitting(parts > 4 ? parts / 4 : parts, tile.lanes, width);
  tile.rows = fitting(parts / tile.columns, 1, height);
  tile.columns = fitting(parts / tile.rows, tile.lanes, width);
  return tile;
}

}  // namespace tenon::compiler::host
