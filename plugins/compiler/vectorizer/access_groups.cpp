#include "vectorizer/access_groups.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>

#include <cstdlib>
#include <optional>

namespace tenon::compiler {
using namespace llvm;

namespace {

/// Past this many elements from lane to lane, the shuffles cost more than a gather.
constexpr std::int64_t largest_stride = 8;

std::int64_t element_bytes(Instruction& access) {
  return static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)).getFixedValue());
}

std::int64_t stride_in_elements(Instruction& access, const Shapes& shapes) {
  const std::int64_t bytes = shapes.of(getLoadStorePointerOperand(&access)).stride;
  const std::int64_t stride = bytes / element_bytes(access);
  return bytes % element_bytes(access) == 0 && stride >= -largest_stride && stride <= largest_stride ? stride : 0;
}

/// Where `access` would lie in the group, if it fills a gap between the group's lanes.
std::optional<std::int64_t> offset_in(const AccessGroup& group, Instruction& access, const Shapes& shapes,
                                      ScalarEvolution& evolution) {
  Instruction& leader = *group.members.front().access;
  Value* ours = getLoadStorePointerOperand(&access);
  Value* theirs = getLoadStorePointerOperand(&leader);
  if (leader.getOpcode() != access.getOpcode() || getLoadStoreType(&leader) != getLoadStoreType(&access) ||
      ours->getType() != theirs->getType() || shapes.of(ours).by_row != shapes.of(theirs).by_row) {
    return std::nullopt;
  }
  const auto* bytes =
      dyn_cast<SCEVConstant>(evolution.getMinusSCEV(evolution.getSCEV(ours), evolution.getSCEV(theirs)));
  if (bytes == nullptr || bytes->getAPInt().srem(element_bytes(access)) != 0) return std::nullopt;
  const std::int64_t offset = bytes->getAPInt().getSExtValue() / element_bytes(access);
  const bool fits = all_of(group.members, [&](const AccessGroup::Member& member) {
    return member.offset != offset && std::abs(member.offset - offset) < std::abs(group.stride);
  });
  return fits ? std::optional(offset) : std::nullopt;
}

}  // namespace

AccessGroups::AccessGroups(Function& function, const Shapes& shapes) {
  const TargetLibraryInfoImpl no_library{Triple(function.getParent()->getTargetTriple())};
  TargetLibraryInfo library(no_library);
  AssumptionCache assumptions(function);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);

  for (BasicBlock& block : function) {
    SmallVector<AccessGroup*> open;
    for (Instruction& access : block) {
      if (!access.mayReadOrWriteMemory()) continue;
      if (!isa<LoadInst, StoreInst>(access)) {
        open.clear();
        continue;
      }
      AccessGroup* home = nullptr;
      for (AccessGroup* group : open) {
        if (const auto offset = access.isVolatile() ? std::nullopt : offset_in(*group, access, shapes, evolution)) {
          home = group;
          home->members.push_back({&access, *offset});
          break;
        }
      }
      if (home == nullptr) {
        home = &groups_.emplace_back(AccessGroup{{{&access, 0}}, stride_in_elements(access, shapes)});
        // A load may move past loads only, and a store past nothing.
        erase_if(open, [&](const AccessGroup* group) {
          return access.mayWriteToMemory() || group->members.front().access->mayWriteToMemory();
        });
        if (std::abs(home->stride) > 1 && !access.isVolatile()) open.push_back(home);
      }
      group_of_[&access] = home;
    }
  }
}

}  // namespace tenon::compiler
