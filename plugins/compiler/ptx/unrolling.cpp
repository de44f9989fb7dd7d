// Chooses how far to unroll. A GPU runs each thread's instructions in order, so only unrolling lets the loads of
// several iterations wait together, and only full unrolling keeps a private array in registers.
//
//   br %loop   =>   br %loop, !llvm.loop !{"llvm.loop.unroll.count", 16}
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <bit>

#include "common/loops.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

// In instructions, after unrolling.
constexpr std::uint64_t full_size = 2000;
constexpr std::uint64_t full_size_for_registers = 8000;
constexpr std::uint64_t partial_size = 500;
/// Before unrolling.
constexpr std::uint64_t tight_size = 24;

/// For a loop that may end early.
constexpr std::uint64_t longest_search = 16;

constexpr std::uint64_t longest_partial = 32;
constexpr std::uint64_t partial_for_unknown_trips = 4;
/// A bound this high comes from the counter's type, and says nothing about the loop.
constexpr std::uint64_t unbounded = 1 << 14;

class Loops {
 public:
  explicit Loops(Function& function) : analyses_(function) {}

  /// Outer loops first, without those that the source or an earlier round has decided on.
  [[nodiscard]] SmallVector<Loop*> undecided() const {
    SmallVector<Loop*> found = analyses_.loops.getLoopsInPreorder();
    erase_if(found, [](const Loop* loop) { return hasUnrollTransformation(loop) != TM_Unspecified; });
    return found;
  }

  /// The fewest and the most iterations, each at most 2^32. Nothing unless they can be counted before the loop starts.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> trips(const Loop& loop) {
    const SCEV* repeats = analyses_.evolution.getBackedgeTakenCount(&loop);
    if (isa<SCEVCouldNotCompute>(repeats)) return std::nullopt;
    const auto count = [](const APInt& number) { return number.getLimitedValue(UINT32_MAX) + 1; };
    const auto* most = dyn_cast<SCEVConstant>(analyses_.evolution.getConstantMaxBackedgeTakenCount(&loop));
    return std::pair(count(analyses_.evolution.getUnsignedRangeMin(repeats)),
                     count(most != nullptr ? most->getAPInt() : analyses_.evolution.getUnsignedRangeMax(repeats)));
  }

  /// The most iterations that a loop with several exits can take, or 0.
  std::uint64_t bound(const Loop& loop) { return analyses_.evolution.getSmallConstantMaxTripCount(&loop); }

 private:
  LoopAnalyses analyses_;
};

std::uint64_t size_of(const Loop& loop) {
  std::uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

bool has_instruction(const Loop& loop, function_ref<bool(const Instruction&)> matches) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, matches); });
}

bool touches_private_memory(const Instruction& instruction) {
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  return pointer != nullptr && isa<AllocaInst>(getUnderlyingObject(pointer));
}

void request(Loop& loop, std::uint64_t count) {
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", static_cast<unsigned>(count));
}

}  // namespace

bool request_full_unrolling(Function& entry) {
  Loops loops(entry);
  SmallVector<Loop*> chosen;
  const SmallVector<Loop*> candidates = loops.undecided();
  for (Loop* loop : reverse(candidates)) {
    // An outer loop waits for the next round, when its size is known.
    if (any_of(chosen, [&](const Loop* inner) { return loop->contains(inner); })) continue;
    const bool frees_an_array = has_instruction(*loop, touches_private_memory);
    const auto trips = loops.trips(*loop);
    std::uint64_t count = trips && 2 * trips->first > trips->second ? trips->second : 0;
    if (count == 0 && frees_an_array && loops.bound(*loop) <= longest_search) count = loops.bound(*loop);
    if (count == 0 || count * size_of(*loop) > (frees_an_array ? full_size_for_registers : full_size)) continue;
    request(*loop, count);
    chosen.push_back(loop);
  }
  return !chosen.empty();
}

void request_partial_unrolling(Function& entry) {
  const auto is_barrier = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call != nullptr && call->isConvergent();
  };
  Loops loops(entry);
  for (Loop* loop : loops.undecided()) {
    if (!loop->isInnermost() || has_instruction(*loop, is_barrier)) continue;
    const auto trips = loops.trips(*loop);
    if (!trips) {
      // Each copy keeps its exit, which pays only where the jump back is a large part of the loop.
      if (size_of(*loop) <= tight_size) request(*loop, partial_for_unknown_trips);
      continue;
    }
    // The iterations that are left over run one by one, so they must be few among all.
    const std::uint64_t few = std::max(trips->first / 4, trips->second < unbounded ? trips->second / 16 : 0);
    const std::uint64_t wanted = std::clamp(few, partial_for_unknown_trips, longest_partial);
    const std::uint64_t count = std::bit_floor(std::min(wanted, partial_size / size_of(*loop)));
    if (count > 1) request(*loop, count);
  }
}

}  // namespace tenon::compiler::ptx
