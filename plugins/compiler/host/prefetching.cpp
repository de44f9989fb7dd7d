// A group of many short rows starts a new cache line in each, in more streams than the processor follows. Each access
// therefore asks for what the same work-item of a later group will need.
//
//   in[y * n + x]   =>   prefetch(&in[y * n + x + 32]);  in[y * n + x]
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "common/loops.hpp"
#include "common/passes.hpp"
#include "host/lowering.hpp"
#include "vectorizer/memory.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// The processor follows longer rows by itself.
constexpr std::int64_t longest_row_bytes = 512;
/// A launch of fewer work-items is likely to find its data in the cache.
constexpr std::uint64_t fewest_items = 1U << 18;

}  // namespace

void mark_prefetches(Function& item, const Launches& launches) {
  const auto [width, height, depth] = launches.extent();
  const auto [x, y, z] = launches.target.global;
  if (height * depth < 4 || x * y * z < fewest_items) return;

  LoopAnalyses analyses(item);
  ScalarEvolution& evolution = analyses.evolution;
  ValueToSCEVMapTy next_group;
  for (const auto& [ids, step] : {std::pair{global_id_parameter, width}, std::pair{group_id_parameter, 1U}}) {
    Value* id = item.getArg(ids + launches.axes[0]);
    next_group[id] = evolution.getAddExpr(evolution.getSCEV(id), evolution.getConstant(id->getType(), step));
  }
  SmallVector<const SCEV*> marked;
  for (Instruction* access : collect(item)) {
    Value* pointer = getLoadStorePointerOperand(access);
    if (pointer == nullptr || is_local_memory(pointer) || analyses.loops.getLoopFor(access->getParent()) != nullptr)
      continue;
    const SCEV* address = address_of(*access, evolution, true);
    const auto distance_to = [&](const SCEV* other) -> std::optional<std::int64_t> {
      const auto* bytes = dyn_cast<SCEVConstant>(evolution.getMinusSCEV(other, address));
      return bytes != nullptr ? std::optional(bytes->getAPInt().getSExtValue()) : std::nullopt;
    };
    const std::int64_t step = distance_to(SCEVParameterRewriter::rewrite(address, evolution, next_group)).value_or(0);
    const bool is_covered = any_of(
        marked, [&](const SCEV* other) { return std::abs(distance_to(other).value_or(cache_line)) < cache_line; });
    if (step <= 0 || is_covered || width * element_bytes(*access) > longest_row_bytes) continue;
    marked.push_back(address);
    const std::int64_t ahead = step * std::max<std::int64_t>(2, 2L * cache_line / step);
    access->setMetadata(prefetch_mark,
                        MDNode::get(item.getContext(), ConstantAsMetadata::get(ConstantInt::get(
                                                           Type::getInt64Ty(item.getContext()), ahead))));
  }
}

}  // namespace tenon::compiler::host
