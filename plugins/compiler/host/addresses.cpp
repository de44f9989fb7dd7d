// Spells an address as a constant distance from an earlier one in its block. LLVM cannot, since an index might wrap
// around between the two, but within a small object it does not.
//
//   a[i * 3], a[(i + 1) * 3]   =>   p = &a[i * 3];  *p, *(p + 3)
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "common/loops.hpp"
#include "host/lowering.hpp"
#include "vectorizer/access_groups.hpp"

namespace tenon::compiler::host {
using namespace llvm;

void share_addresses(Function& item) {
  // Bounds the time that the search takes.
  constexpr std::size_t most_anchors = 32;
  LoopAnalyses analyses(item);
  const Distances distances(analyses.evolution, true);
  SmallVector<std::tuple<Instruction*, Instruction*, std::int64_t>> found;
  for (BasicBlock& block : item) {
    SmallVector<Instruction*> anchors;
    for (Instruction& access : block) {
      if (!is_plain_access(access) || isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(&access))))
        continue;
      const bool is_anchored = any_of(ArrayRef(anchors).take_back(most_anchors), [&](Instruction* anchor) {
        const auto apart = distances.between(*anchor, access);
        if (apart) found.emplace_back(&access, anchor, *apart);
        return apart.has_value();
      });
      if (!is_anchored) anchors.push_back(&access);
    }
  }
  for (const auto& [access, anchor, apart] : found) {
    IRBuilder<> builder(access);
    access->setOperand(isa<LoadInst>(access) ? 0 : 1,
                       builder.CreatePtrAdd(getLoadStorePointerOperand(anchor), builder.getInt64(apart)));
  }
}

}  // namespace tenon::compiler::host
