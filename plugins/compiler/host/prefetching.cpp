// Asks early for memory that the processor would not fetch by itself, since it follows only a few streams, and those
// only within a page.
//
//   in[y * n + x], in many short rows    =>   prefetch(&in[y * n + x + 32]), for a later group
//   a0[x] + a1[x] + ... + a20[x]         =>   prefetch(&a0[x + 64]) ..., for a later tile
//   for (k ...) a[k * n + x]             =>   prefetch(&a[(k + 8) * n + x]), for a later iteration
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "host/lowering.hpp"
#include "vectorizer/memory.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// The processor follows longer rows, shorter steps and fewer streams by itself.
constexpr std::int64_t longest_row_bytes = 512;
constexpr std::int64_t shortest_step_bytes = 1024;
constexpr std::size_t fewest_streams = 12;
/// Fewer work-items, or iterations of them, are likely to find their data in the cache.
constexpr std::uint64_t fewest_accesses = 1U << 18;
constexpr std::int64_t iterations_ahead = 8;
constexpr std::int64_t items_ahead = 64;

/// Accesses in one loop, or outside all, that lie within a cache line of the first.
struct Stream {
  Instruction* access;
  const SCEV* address;
  const Loop* loop;
};

std::vector<Stream> find_streams(Function& item, LoopAnalyses& analyses) {
  constexpr std::size_t most_streams = 384;
  std::vector<Stream> streams;
  for (Instruction* access : collect(item)) {
    Value* pointer = getLoadStorePointerOperand(access);
    if (pointer == nullptr || is_local_memory(pointer) || isa<AllocaInst>(getUnderlyingObject(pointer, 0))) continue;
    const Stream stream{access, address_of(*access, analyses.evolution, true),
                        analyses.loops.getLoopFor(access->getParent())};
    const bool is_covered = any_of(streams, [&](const Stream& other) {
      return other.loop == stream.loop &&
             std::abs(
                 constant_of(analyses.evolution.getMinusSCEV(other.address, stream.address)).value_or(cache_line)) <
                 cache_line;
    });
    if (!is_covered) streams.push_back(stream);
    if (streams.size() == most_streams) break;
  }
  return streams;
}

void mark(Instruction& access, std::int64_t bytes_ahead) {
  LLVMContext& context = access.getContext();
  access.setMetadata(
      prefetch_mark,
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt64Ty(context), bytes_ahead))));
}

}  // namespace

void mark_prefetches(Function& item, const Launches& launches) {
  const auto [width, height, depth] = launches.extent();
  const auto [x, y, z] = launches.target.global;
  LoopAnalyses analyses(item);
  ScalarEvolution& evolution = analyses.evolution;
  const std::array<std::pair<Value*, unsigned>, 2> next_group{
      {{item.getArg(global_id_parameter + launches.axes[0]), width},
       {item.getArg(group_id_parameter + launches.axes[0]), 1}}};
  std::vector<std::pair<Instruction*, std::int64_t>> moving;
  const std::vector<Stream> streams = find_streams(item, analyses);
  // So many streams outside loops come from one that was unrolled.
  const std::uint64_t unrolled_trips = std::max<std::uint64_t>(
      count_if(streams, [](const Stream& stream) { return stream.loop == nullptr; }) / fewest_streams, 1);
  for (const auto& [access, address, loop] : streams) {
    const std::uint64_t trips = loop == nullptr ? unrolled_trips : evolution.getSmallConstantTripCount(loop);
    if (trips != 0 && x * y * z * trips < fewest_accesses) continue;
    const auto* walk = dyn_cast<SCEVAddRecExpr>(address);
    const std::int64_t stride =
        walk != nullptr && walk->getLoop() == loop ? constant_of(walk->getStepRecurrence(evolution)).value_or(0) : 0;
    if (std::abs(stride) >= shortest_step_bytes) {
      // A loop whose length depends on the data is most often short.
      const bool is_short = trips <= 4 * iterations_ahead;
      mark(*access, is_short ? items_ahead * element_bytes(*access) : iterations_ahead * stride);
    } else if (const std::int64_t step = loop == nullptr ? step_of(address, next_group, evolution).value_or(0) : 0;
               step > 0) {
      moving.emplace_back(access, step);
    }
  }
  for (const auto& [access, step] : moving) {
    if (height * depth >= 4 && width * element_bytes(*access) <= longest_row_bytes) {
      mark(*access, step * std::max<std::int64_t>(2, 2L * cache_line / step));
    } else if (moving.size() >= fewest_streams) {
      mark(*access, items_ahead * step / width);
    }
  }
}

void forget_prefetches(Function& item) {
  for (Instruction& access : instructions(item)) access.setMetadata(prefetch_mark, nullptr);
}

}  // namespace tenon::compiler::host
