// Reaches an address from an earlier one that lies a constant away. The constant costs no instruction, and neighbours
// that are plainly neighbours get one wide access.
//
//   %p = gep %a, (%k * 640 + %x)                %p = gep %a, (%k * 640 + %x)
//   %q = gep %a, ((%k + 1) * 640 + %x)    =>    %q = gep i8 %p, 2560
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

#include "common/variants.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

/// An address as a sum, modulo 2^64.
class Sum {
 public:
  /// The factor of each value, by whether the value is extended with its sign.
  using Terms = std::map<std::pair<Value*, bool>, std::uint64_t>;

  Sum(Value* pointer, const DataLayout& layout) : layout_(layout) {
    while (auto* step = dyn_cast<GEPOperator>(pointer)) {
      MapVector<Value*, APInt> indices;
      APInt bytes(64, 0);
      if (!step->collectOffset(layout, 64, indices, bytes)) break;
      constant += bytes.getZExtValue();
      for (const auto& [index, scale] : indices) add(index, scale.getZExtValue(), true, 0);
      pointer = step->getPointerOperand();
    }
    terms[{pointer, true}] = 1;
  }

  Terms terms;
  std::uint64_t constant = 0;

 private:
  static constexpr unsigned max_depth = 12;

  /// Whether extending the result is the same as extending the operands.
  static bool distributes(Value* value, bool is_signed) {
    if (const auto* bits = dyn_cast<PossiblyDisjointInst>(value)) return bits->isDisjoint();
    const auto* operation = dyn_cast<OverflowingBinaryOperator>(value);
    return operation != nullptr && (value->getType()->isIntegerTy(64) ||
                                    (is_signed ? operation->hasNoSignedWrap() : operation->hasNoUnsignedWrap()));
  }

  void add(Value* value, std::uint64_t factor, bool is_signed, unsigned depth) {
    using namespace PatternMatch;
    const auto extend = [&](const APInt* number) {
      return (is_signed ? number->sextOrTrunc(64) : number->zextOrTrunc(64)).getZExtValue();
    };
    const bool is_wide = value->getType()->getScalarSizeInBits() > 64;
    const bool splits = !is_wide && depth++ < max_depth && distributes(value, is_signed);
    Value* left = nullptr;
    Value* right = nullptr;
    const APInt* number = nullptr;
    if (match(value, m_APInt(number))) {
      constant += factor * extend(number);
    } else if (is_signed && match(value, m_SExtLike(m_Value(left)))) {
      add(left, factor, true, depth);
    } else if (match(value, m_ZExt(m_Value(left)))) {
      add(left, factor, false, depth);
    } else if (splits && (match(value, m_AddLike(m_Value(left), m_Value(right))))) {
      add(left, factor, is_signed, depth);
      add(right, factor, is_signed, depth);
    } else if (splits && match(value, m_Sub(m_Value(left), m_Value(right)))) {
      add(left, factor, is_signed, depth);
      add(right, -factor, is_signed, depth);
    } else if (splits && match(value, m_Mul(m_Value(left), m_APInt(number)))) {
      add(left, factor * extend(number), is_signed, depth);
    } else if (splits && match(value, m_Shl(m_Value(left), m_APInt(number))) && number->ult(64)) {
      add(left, factor << number->getZExtValue(), is_signed, depth);
    } else {
      terms[{value, is_signed || isKnownNonNegative(value, layout_)}] += factor;
    }
  }

  const DataLayout& layout_;
};

}  // namespace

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
