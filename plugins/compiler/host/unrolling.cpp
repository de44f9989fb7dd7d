// Asks for the unrolling that turns a run-time pattern of accesses into a constant one, which LLVM's costs overlook.
//
//   for (k = 0; k < 16; ++k) own[k]              unrolled whole: the private array goes to registers
//   for (s = 1; s < 256; s *= 2) t[id ^ s]       unrolled whole: each step is a constant shuffle
//   for (c = 0; c < 3; ++c) a[3 * i + c]         unrolled whole: one wide access serves all three
//   for (k = 0; k < n; ++k) a[row * n + k]       unrolled in part: each lane loads a piece of its row at once
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "common/loops.hpp"
#include "host/lowering.hpp"
#include "vectorizer/access_groups.hpp"

namespace tenon::compiler::host {
using namespace llvm;
using namespace PatternMatch;

namespace {

/// Instructions in a work-item's code.
constexpr unsigned longest_unrolled_code = 2500;
constexpr unsigned longest_row_loop = 400;
constexpr unsigned most_neighbours = 4;
/// How much of its row a lane takes in one iteration.
constexpr std::uint64_t row_piece_bytes = 32;

bool has_access(const Loop& loop, function_ref<bool(Instruction& access, Value* pointer)> is_wanted) {
  return any_of(loop.blocks(), [&](BasicBlock* block) {
    return any_of(*block, [&](Instruction& access) {
      Value* pointer = getLoadStorePointerOperand(&access);
      return pointer != nullptr && is_wanted(access, pointer);
    });
  });
}

bool reads_table(const LoadInst& load) {
  const auto* table = dyn_cast<GlobalVariable>(getUnderlyingObject(load.getPointerOperand()));
  return table != nullptr && table->isConstant() && table->hasDefinitiveInitializer();
}

/// Of one copy of the body, in which all that follows from the counters alone is a constant.
unsigned unrolled_size(Loop& loop, LoopAnalyses& analyses) {
  SmallPtrSet<const Value*, 32> constants;
  const auto is_known = [&](const Value* value) {
    return isa<Constant, BasicBlock>(value) || constants.contains(value);
  };
  LoopBlocksRPO blocks(&loop);
  blocks.perform(&analyses.loops);
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      const auto* counter = isa<PHINode>(instruction) && instruction.getType()->isIntegerTy()
                                ? dyn_cast<SCEVAddRecExpr>(analyses.evolution.getSCEV(&instruction))
                                : nullptr;
      const bool counts =
          counter != nullptr && counter->getLoop() == &loop && all_of(counter->operands(), IsaPred<SCEVConstant>);
      const auto* load = dyn_cast<LoadInst>(&instruction);
      const bool is_pure = load != nullptr ? reads_table(*load) : !instruction.mayReadOrWriteMemory();
      if (counts || (is_pure && all_of(instruction.operand_values(), is_known))) constants.insert(&instruction);
    }
  }
  return size_of(loop) - constants.size();
}

bool indexes_private_array(const Loop& loop, ScalarEvolution& evolution) {
  if (any_of(loop, [&](const Loop* inner) { return !evolution.hasLoopInvariantBackedgeTakenCount(inner); }))
    return false;
  return has_access(loop, [&](Instruction& /*access*/, Value* pointer) {
    const SCEV* address = evolution.getSCEV(pointer);
    const bool depends_on_data = SCEVExprContains(address, [&](const SCEV* term) {
      const auto* load = isa<SCEVUnknown>(term) ? dyn_cast<LoadInst>(cast<SCEVUnknown>(term)->getValue()) : nullptr;
      return load != nullptr && !reads_table(*load);
    });
    return isa<AllocaInst>(getUnderlyingObject(pointer)) && !depends_on_data &&
           !evolution.isLoopInvariant(address, &loop);
  });
}

/// Whether only plain loops go over arrays that no registers could hold. Unrolling those would only leave less room for
/// the tile's parts.
bool has_only_plain_sweeps(LoopAnalyses& analyses) {
  constexpr unsigned most_registers = 32;
  constexpr unsigned plain_body = 16;
  return all_of(analyses.loops.getLoopsInPreorder(), [&](const Loop* loop) {
    const unsigned trips = analyses.evolution.getSmallConstantTripCount(loop);
    return trips == 0 || !loop->isInnermost() || (trips >= most_registers && size_of(*loop) <= plain_body) ||
           !indexes_private_array(*loop, analyses.evolution);
  });
}

/// Such as the colours of a pixel.
bool walks_a_few_neighbours(const Loop& loop, ScalarEvolution& evolution) {
  return evolution.getSmallConstantTripCount(&loop) <= most_neighbours &&
         has_access(loop, [&](Instruction& access, Value* /*pointer*/) {
           const auto* walk = dyn_cast<SCEVAddRecExpr>(address_of(access, evolution, true));
           return walk != nullptr && walk->getLoop() == &loop &&
                  constant_of(walk->getStepRecurrence(evolution)) == element_bytes(access);
         });
}

bool doubles_or_halves(const Loop& loop) {
  return any_of(loop.getHeader()->phis(), [](const PHINode& phi) {
    BinaryOperator* next = nullptr;
    Value* start = nullptr;
    Value* step = nullptr;
    const auto shifts_by_it = [&](const User* user) { return match(user, m_Shift(m_Constant(), m_Specific(&phi))); };
    return matchSimpleRecurrence(&phi, next, start, step) && isa<Constant>(start) &&
           (next->isShift() || any_of(phi.users(), shifts_by_it));
  });
}

}  // namespace

bool request_whole_unrolling(Function& item) {
  LoopAnalyses analyses(item);
  const bool unrolls_arrays = !has_only_plain_sweeps(analyses);
  unsigned size = item.getInstructionCount();
  bool requested = false;
  for (SmallVector<Loop*> pending(analyses.loops.begin(), analyses.loops.end()); !pending.empty();) {
    Loop& loop = *pending.pop_back_val();
    const std::uint64_t trips = analyses.evolution.getSmallConstantTripCount(&loop);
    const std::uint64_t growth = trips == 0 ? 0 : trips * unrolled_size(loop, analyses);
    // An inner loop goes first, unless its length depends on this one.
    const bool is_next =
        none_of(loop, [&](const Loop* inner) { return analyses.evolution.getSmallConstantTripCount(inner) != 0; });
    if (trips != 0 && is_next && size + growth <= longest_unrolled_code &&
        (hasUnrollTransformation(&loop) & TM_Disable) == 0 &&
        (doubles_or_halves(loop) || walks_a_few_neighbours(loop, analyses.evolution) ||
         (unrolls_arrays && indexes_private_array(loop, analyses.evolution)))) {
      addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", trips);
      size += growth;
      requested = true;
    } else {
      append_range(pending, loop);
    }
  }
  return requested;
}

std::uint64_t step_along_rows(const Loop& loop, const Shapes& shapes, ScalarEvolution& evolution) {
  std::uint64_t smallest = 0;
  has_access(loop, [&](Instruction& access, Value* pointer) {
    const auto* walk = dyn_cast<SCEVAddRecExpr>(address_of(access, evolution, true));
    if (walk == nullptr || walk->getLoop() != &loop || shapes.of(pointer).kind == Shape::uniform) return false;
    const auto* step = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution));
    const std::uint64_t bytes = step != nullptr ? step->getAPInt().abs().getZExtValue() : 0;
    if (bytes != 0 && bytes <= 2 * row_piece_bytes && windows_of({{{&access, 0}}}, shapes).empty()) {
      smallest = smallest == 0 ? bytes : std::min(smallest, bytes);
    }
    return false;
  });
  return smallest;
}

bool request_row_unrolling(Function& item, const Shapes& shapes) {
  LoopAnalyses analyses(item);
  bool requested = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (loop->getNumBlocks() > 1 || shapes.is_divergent(shapes.loops().getLoopFor(loop->getHeader()))) continue;
    const std::uint64_t step = step_along_rows(*loop, shapes, analyses.evolution);
    if (step == 0) continue;
    const std::uint64_t count =
        bit_floor(std::min<std::uint64_t>({row_piece_bytes / step, longest_row_loop / size_of(*loop), 16}));
    if (count < 2) continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
    requested = true;
  }
  return requested;
}

}  // namespace tenon::compiler::host
