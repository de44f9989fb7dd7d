// Reaches an address from an earlier one that lies a constant away. The constant costs no instruction, and neighbours
// that are plainly neighbours get one wide access.
//
//   %p = gep %a, (%k * 640 + %x)                %p = gep %a, (%k * 640 + %x)
//   %q = gep %a, ((%k + 1) * 640 + %x)    =>    %q = gep i8 %p, 2560
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

#include "common/variants.hpp"
#include "ptx/lowering.hpp"
#include "ptx/sum.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

void share_addresses(Function& entry) {
  struct Anchor {
    Instruction* access;
    std::uint64_t constant;
  };
  // What fits into an instruction.
  constexpr unsigned offset_bits = 24;
  const DominatorTree dominators(entry);
  std::map<Sum::Terms, SmallVector<Anchor, 1>> anchors;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
    for (Instruction& access : *block) {
      Value* pointer = accessed_pointer(access);
      if (pointer == nullptr) continue;
      const Sum sum(pointer, entry.getDataLayout());
      auto& candidates = anchors[sum.terms];
      const auto* anchor = find_if(candidates, [&](const Anchor& earlier) {
        return isInt<offset_bits>(static_cast<std::int64_t>(sum.constant - earlier.constant)) &&
               dominators.dominates(earlier.access, &access);
      });
      if (anchor == candidates.end()) {
        candidates.push_back({&access, sum.constant});
        continue;
      }
      IRBuilder<> builder(&access);
      access.setOperand(
          isa<StoreInst>(access) ? 1 : 0,
          builder.CreatePtrAdd(accessed_pointer(*anchor->access), builder.getInt64(sum.constant - anchor->constant)));
    }
  }
}

}  // namespace tenon::compiler::ptx
