#include "ptx/sum.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

constexpr unsigned max_depth = 12;

/// Whether extending the result is the same as extending the operands.
bool distributes(Value* value, bool is_signed) {
  if (const auto* bits = dyn_cast<PossiblyDisjointInst>(value)) return bits->isDisjoint();
  const auto* operation = dyn_cast<OverflowingBinaryOperator>(value);
  return operation != nullptr && (value->getType()->isIntegerTy(64) ||
                                  (is_signed ? operation->hasNoSignedWrap() : operation->hasNoUnsignedWrap()));
}

}  // namespace

Sum::Sum(Value* pointer, const DataLayout& layout) : layout_(layout) {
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

void Sum::add(Value* value, std::uint64_t factor, bool is_signed, unsigned depth) {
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

}  // namespace tenon::compiler::ptx
