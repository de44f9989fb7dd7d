// Spells out memcpy, memmove and memset as loads and stores, which vectorize across work-items like any others.
//
//   memcpy(%to, %from, 8)   =>   %a = load i32 %from;  %b = load i32 %from+4;  store %a, %to;  store %b, %to+4
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>

#include "common/editing.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

constexpr std::uint64_t longest_straight_copy = 32;

/// The size of a private array's elements, so that all its accesses have one size and it can be interleaved.
std::optional<std::uint64_t> private_element_bytes(const Value* pointer) {
  const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(pointer, 0));
  if (variable == nullptr) return std::nullopt;
  Type* type = variable->getAllocatedType();
  while (type->getNumContainedTypes() > 0) type = type->getContainedType(0);
  return variable->getDataLayout().getTypeStoreSize(type).getFixedValue();
}

std::uint64_t unit_bytes(const MemIntrinsic& call) {
  const auto* copy = dyn_cast<MemTransferInst>(&call);
  std::optional<std::uint64_t> wanted = private_element_bytes(call.getRawDest());
  if (!wanted && copy != nullptr) wanted = private_element_bytes(copy->getRawSource());
  const unsigned length_zeros = computeKnownBits(call.getLength(), call.getDataLayout()).countMinTrailingZeros();
  return std::min<std::uint64_t>(std::bit_floor(std::max<std::uint64_t>(wanted.value_or(4), 1)),
                                 1U << std::min(length_zeros, 3U));
}

void expand(MemIntrinsic& call) {
  const std::uint64_t bytes = unit_bytes(call);
  IRBuilder<> builder(&call);
  IntegerType* unit = builder.getIntNTy(bytes * 8);
  const auto* copy = dyn_cast<MemTransferInst>(&call);
  const auto read = [&](Value* index) -> Value* {
    if (copy == nullptr) {
      Value* byte = builder.CreateZExt(cast<MemSetInst>(call).getValue(), unit);
      return builder.CreateMul(byte, ConstantInt::get(unit, APInt::getSplat(unit->getBitWidth(), APInt(8, 1))));
    }
    return builder.CreateAlignedLoad(unit, builder.CreateInBoundsGEP(unit, copy->getRawSource(), index),
                                     commonAlignment(copy->getSourceAlign().valueOrOne(), bytes));
  };
  const auto write = [&](Value* index, Value* value) {
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(unit, call.getRawDest(), index),
                               commonAlignment(call.getDestAlign().valueOrOne(), bytes));
  };

  Value* count =
      builder.CreateUDiv(builder.CreateZExt(call.getLength(), builder.getInt64Ty()), builder.getInt64(bytes));
  if (const auto* known = dyn_cast<ConstantInt>(count);
      known != nullptr && known->getZExtValue() <= longest_straight_copy) {
    SmallVector<Value*> values;
    for (std::uint64_t index = 0; index < known->getZExtValue(); ++index)
      values.push_back(read(builder.getInt64(index)));
    for (const auto& [index, value] : enumerate(values)) write(builder.getInt64(index), value);
  } else {
    Value* backwards = builder.getFalse();
    if (isa<MemMoveInst>(call)) {
      backwards = builder.CreateICmpUGT(builder.CreatePtrToInt(call.getRawDest(), count->getType()),
                                        builder.CreatePtrToInt(copy->getRawSource(), count->getType()));
    }
    Instruction* not_empty = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &call, false);
    const auto [body, step] = SplitBlockAndInsertSimpleForLoop(count, not_empty);
    builder.SetInsertPoint(body);
    Value* index = builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(step)), step);
    write(index, read(index));
  }
  call.eraseFromParent();
}

}  // namespace

void expand_block_copies(Function& item) {
  for (MemIntrinsic* call : collect<MemIntrinsic>(item)) expand(*call);
}

}  // namespace tenon::compiler::host
