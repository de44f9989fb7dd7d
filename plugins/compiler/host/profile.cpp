#include "host/profile.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include <map>

#include "common/loops.hpp"
#include "host/lowering.hpp"
#include "vectorizer/access_groups.hpp"
#include "vectorizer/memory.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// Of a loop whose length is not known.
constexpr unsigned usual_iterations = 8;
/// The share of lanes that is busy in a loop over rows of unequal length.
constexpr double ragged_use = 0.4;
/// Loads from one array.
constexpr unsigned smallest_stencil = 8;
/// Testing a mask, and now and then guessing wrong.
constexpr double branch_instructions = 15;
/// Scalar instructions run beside the vector ones.
constexpr double scalar_share = 0.25;
/// A tile waits once for the lines of all its atomics.
constexpr double atomic_instructions = 100;
/// The code of a loop over work-items, for each part.
constexpr unsigned loop_instructions = 8;

std::int64_t closest_rows_of(Function& item, const AccessGroups& groups, const Shapes& shapes) {
  std::int64_t closest = 0;
  for (const Instruction& access : instructions(item)) {
    const std::int64_t step = isa<LoadInst, StoreInst>(access) ? std::abs(groups.of(access).row_step) : 0;
    if (step != 0 && step <= cache_line / 4 && windows_of(groups.of(access), shapes).empty())
      closest = closest == 0 ? step : std::min(closest, step);
  }
  return closest;
}

class Profiler {
 public:
  Profiler(Function& item, const Shapes& shapes)
      : shapes_(shapes), analyses_(item), groups_(item, shapes, true), lanes_(shapes.tile().lanes) {
    stretches_[nullptr] = {.weight = 1, .shared_work = loop_instructions};
    for (const Loop* loop : shapes.loops().getLoopsInPreorder()) {
      if (!shapes.is_rare(loop->getHeader())) add_loop(*loop);
    }
    for (BasicBlock& block : item) add_block(block);
    double total = 0;
    for (const auto& [bits, weight] : widths_) total += weight;
    if (widths_[64] > total / 2) profile.element_bits = 64;
    if (widths_[16] > total * 3 / 4) profile.element_bits = 16;
  }

  /// The part that takes longer to find.
  void look_closely(Function& item) {
    for (auto& [loop, stretch] : stretches_) {
      trace_dependences(stretch, loop, shapes_,
                        [&](const Instruction& instruction) { return latency_of(instruction); });
      profile.stretches.push_back(stretch);
    }
    compare_rows(item);
  }

  Profile profile;

 private:
  [[nodiscard]] bool is_varying(const Value* value) const { return shapes_.of(value).kind == Shape::varying; }
  static unsigned bits_of(const Instruction& value) { return value.getDataLayout().getTypeSizeInBits(value.getType()); }

  void add_loop(const Loop& loop) {
    profile.has_divergent_loop |= shapes_.is_divergent(&loop);
    unsigned bits = 0;
    for (const PHINode& phi : loop.getHeader()->phis()) bits += is_varying(&phi) ? std::max(bits_of(phi), 32U) : 0;
    profile.carried_bits = std::max(profile.carried_bits, bits);
    const Loop& analysed = *analyses_.loops.getLoopFor(loop.getHeader());
    const std::uint64_t step = step_along_rows(analysed, shapes_, analyses_.evolution);
    const unsigned iterations = analyses_.evolution.getSmallConstantTripCount(&analysed);
    stretches_[&loop] = {
        .weight = stretches_.lookup(loop.getParentLoop()).weight * (iterations != 0 ? iterations : usual_iterations),
        .walked_bytes = static_cast<double>(step),
        .is_divergent = shapes_.is_divergent(&loop)};
    if (step == 0) return;
    row_loops_.insert(&loop);
    profile.walks_rows |= loop.isInnermost();
  }

  void add_block(BasicBlock& block) {
    const Loop* loop = shapes_.loops().getLoopFor(&block);
    const double weight = shapes_.is_rare(&block) ? 0 : stretches_.lookup(loop).weight;
    const bool is_ragged = row_loops_.contains(loop) && shapes_.is_divergent(loop);
    for (Instruction& instruction : block) {
      const Shape shape = shapes_.of(&instruction);
      profile.instructions += shape.is_scalar() ? 0 : 1;
      profile.has_barrier |= is_call_to(instruction, barrier_name);
      if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
        profile.private_bytes += variable->getAllocationSize(block.getDataLayout())->getFixedValue();
      profile.has_prefetches |= instruction.hasMetadata(prefetch_mark);
      if (weight != 0 && instruction.isAtomic()) stretches_[loop].shared_work += atomic_instructions;
      const auto* branch = dyn_cast<BranchInst>(&instruction);
      if (weight != 0 && branch != nullptr && branch->isConditional() && is_varying(branch->getCondition()) &&
          none_of(successors(&block), [&](const BasicBlock* next) { return shapes_.is_rare(next); })) {
        stretches_[loop].shared_work += branch_instructions;
        profile.tile_cost += weight * branch_instructions / 2;
      }
      if (isa<PHINode, GetElementPtrInst>(instruction) || instruction.isTerminator()) continue;
      profile.scalar_cost += weight * lanes_ * (is_ragged ? ragged_use : 1);
      const double cost = cost_of(instruction, loop);
      profile.vector_cost += weight * cost;
      profile.tile_cost += weight * (shape.is_scalar() ? scalar_share : cost + doubt_about(instruction));
      if (weight != 0) (shape.is_scalar() ? stretches_[loop].shared_work : stretches_[loop].work) += cost;
      if (is_varying(&instruction) && isa<BinaryOperator, SelectInst, CallInst>(instruction) &&
          instruction.getType()->getScalarSizeInBits() > 1) {
        widths_[std::clamp(bit_ceil(bits_of(instruction)), 16U, 64U)] += weight;
      }
    }
  }

  /// Within a group's small arrays, many tiles are at an edge where guards fail.
  [[nodiscard]] double doubt_about(const Instruction& instruction) const {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    return pointer != nullptr && shapes_.of(pointer).guarded && is_local_memory(pointer) ? lanes_ : 0;
  }

  double cost_of(Instruction& instruction, const Loop* loop) {
    // Work-items that try to exchange at one address succeed one in each round.
    const bool contends = isa<AtomicCmpXchgInst>(instruction) && shapes_.of(instruction.getOperand(0)).is_scalar();
    if (contends && shapes_.is_divergent(loop)) return lanes_ * lanes_;
    if (runs_per_item(instruction)) {
      profile.instructions += loop_instructions;
      return 2 * lanes_;
    }
    if (!isa<LoadInst, StoreInst>(instruction)) return 1;
    const Shape address = shapes_.of(getLoadStorePointerOperand(&instruction));
    if (address.kind == Shape::uniform) return 1;

    profile.rows_share_loads |= !address.by_row && loop != nullptr;
    const AccessGroup& group = groups_.of(instruction);
    const auto members = static_cast<double>(group.members.size());
    if (const auto windows = windows_of(group, shapes_); !windows.empty()) {
      profile.instructions += address.guarded ? loop_instructions : 0;
      profile.has_narrow_accesses |= element_bytes(instruction) < 4;
      return std::max(1.0, static_cast<double>(windows[0].sources.size()) / lanes_ / members);
    }
    profile.instructions += 3UL * shapes_.tile().lanes / group.members.size();
    if (row_loops_.contains(loop) && !shapes_.is_divergent(loop)) return lanes_ / 2;
    return (isa<LoadInst>(instruction) ? 2.5 : 3.5) * lanes_ / std::min(members, 4.0);
  }

  void compare_rows(Function& item) {
    DenseMap<const Value*, unsigned> loads;
    for (Instruction& access : instructions(item)) {
      const Value* pointer = getLoadStorePointerOperand(&access);
      if (!isa<LoadInst>(access) || !shapes_.of(pointer).by_row || shapes_.is_rare(access.getParent())) continue;
      if (!windows_of(groups_.of(access), shapes_).empty())
        profile.is_stencil |= ++loads[getUnderlyingObject(pointer, 0)] >= smallest_stencil;
    }
    profile.closest_rows = closest_rows_of(item, groups_, shapes_);
  }

  /// Cycles, as on most processors.
  [[nodiscard]] double latency_of(const Instruction& instruction) const {
    if (!is_varying(&instruction) || isa<PHINode, GetElementPtrInst, BitCastInst, FreezeInst>(instruction)) return 0;

    if (isa<LoadInst>(instruction)) return is_varying(instruction.getOperand(0)) ? 24 : 6;
    const auto* call = dyn_cast<CallInst>(&instruction);
    const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv || id == Intrinsic::sqrt) return 16;
    if (instruction.getOpcode() == Instruction::Mul) return bits_of(instruction) > 32 ? 8 : 5;
    const bool is_real =
        any_of(instruction.operand_values(), [](const Value* value) { return value->getType()->isFloatingPointTy(); });
    return is_real && id != Intrinsic::fabs && !isa<SelectInst, UnaryOperator>(instruction) ? 4 : 1;
  }

  const Shapes& shapes_;
  LoopAnalyses analyses_;
  AccessGroups groups_;
  double lanes_;
  SmallPtrSet<const Loop*, 4> row_loops_;
  std::map<unsigned, double> widths_;
  MapVector<const Loop*, Stretch> stretches_;
};

}  // namespace

std::int64_t closest_rows(Function& item, const Shapes& shapes) {
  return closest_rows_of(item, AccessGroups(item, shapes, true), shapes);
}

Profile profile_of(Function& item, const Shapes& shapes, Detail detail) {
  Profiler profiler(item, shapes);
  if (detail == Detail::all) profiler.look_closely(item);
  return profiler.profile;
}

}  // namespace tenon::compiler::host
