#include "host/profile.hpp"

#include <cmath>
#include <map>

#include "common/loops.hpp"
#include "host/lowering.hpp"
#include "vectorizer/access_groups.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

constexpr double iterations = 8;
/// The share of lanes that is busy in a loop over rows of unequal length.
constexpr double ragged_use = 0.4;
/// The code of a loop over work-items, for each part.
constexpr unsigned loop_instructions = 8;

class Profiler {
 public:
  Profiler(Function& item, const Shapes& shapes)
      : shapes_(shapes), analyses_(item), groups_(item, shapes, true), lanes_(shapes.tile().lanes) {
    for (const Loop* loop : shapes.loops().getLoopsInPreorder()) add_loop(*loop);
    for (BasicBlock& block : item) add_block(block);
    double total = 0;
    for (const auto& [bits, weight] : widths_) total += weight;
    if (widths_[64] > total / 2) profile.element_bits = 64;
    if (widths_[16] > total * 3 / 4) profile.element_bits = 16;
  }

  Profile profile;

 private:
  [[nodiscard]] bool is_varying(const Value* value) const { return shapes_.of(value).kind == Shape::varying; }
  static unsigned bits_of(const Instruction& value) { return value.getDataLayout().getTypeSizeInBits(value.getType()); }

  void add_loop(const Loop& loop) {
    profile.has_loop = true;
    profile.has_divergent_loop |= shapes_.is_divergent(&loop);
    unsigned bits = 0;
    for (const PHINode& phi : loop.getHeader()->phis()) bits += is_varying(&phi) ? std::max(bits_of(phi), 32U) : 0;
    profile.carried_bits = std::max(profile.carried_bits, bits);
    if (step_along_rows(*analyses_.loops.getLoopFor(loop.getHeader()), shapes_, analyses_.evolution) == 0) return;
    row_loops_.insert(&loop);
    profile.walks_rows |= loop.isInnermost();
  }

  void add_block(BasicBlock& block) {
    const Loop* loop = shapes_.loops().getLoopFor(&block);
    const double weight = std::pow(iterations, shapes_.loops().getLoopDepth(&block));
    const bool is_ragged = row_loops_.contains(loop) && shapes_.is_divergent(loop);
    for (Instruction& instruction : block) {
      const Shape shape = shapes_.of(&instruction);
      profile.instructions += shape.is_scalar() ? 0 : 1;
      profile.has_barrier |= is_call_to(instruction, barrier_name);
      if (isa<PHINode, GetElementPtrInst>(instruction) || instruction.isTerminator()) continue;
      profile.scalar_cost += weight * lanes_ * (is_ragged ? ragged_use : 1);
      profile.vector_cost += weight * cost_of(instruction, loop);
      if (is_varying(&instruction) && isa<BinaryOperator, SelectInst, CallInst>(instruction) &&
          instruction.getType()->getScalarSizeInBits() > 1) {
        widths_[std::clamp(bit_ceil(bits_of(instruction)), 16U, 64U)] += weight;
      }
    }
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

    profile.has_narrow_access |= element_bytes(instruction) < 4;
    profile.rows_share_loads |= !address.by_row && loop != nullptr;
    const AccessGroup& group = groups_.of(instruction);
    const auto members = static_cast<double>(group.members.size());
    if (const auto windows = windows_of(group, shapes_); !windows.empty()) {
      profile.instructions += address.guarded ? loop_instructions : 0;
      return std::max(1.0, static_cast<double>(windows[0].sources.size()) / lanes_ / members);
    }
    profile.instructions += 3UL * shapes_.tile().lanes / group.members.size();
    if (row_loops_.contains(loop) && !shapes_.is_divergent(loop)) return lanes_ / 2;
    return (isa<LoadInst>(instruction) ? 2.5 : 3.5) * lanes_ / std::min(members, 4.0);
  }

  const Shapes& shapes_;
  LoopAnalyses analyses_;
  AccessGroups groups_;
  double lanes_;
  SmallPtrSet<const Loop*, 4> row_loops_;
  std::map<unsigned, double> widths_;
};

}  // namespace

Profile profile_of(Function& item, const Shapes& shapes) { return Profiler(item, shapes).profile; }

}  // namespace tenon::compiler::host
