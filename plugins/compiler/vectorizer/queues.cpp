// Emits a call that adds the active work-items' words to a queue, without gaps. The queue's first cache line holds its
// length, and a column for each word follows. Each column needs room for one vector past its end.
//
//   __tenon_enqueue(%queue, %column_bytes, %word, ...)   =>   store (the active lanes of %word), %column[length]
//                                                             length += active lanes
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include "vectorizer/values.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

constexpr unsigned most_packed_lanes = 8;

/// For each mask, its active lanes in order.
Constant* packing_table(Module& module) {
  std::vector<std::uint8_t> lanes;
  for (unsigned mask = 0; mask < 1U << most_packed_lanes; ++mask) {
    for (unsigned left = mask; left != 0; left &= left - 1) lanes.push_back(countr_zero(left));
    lanes.resize((mask + 1UL) * most_packed_lanes);
  }
  Constant* table = ConstantDataArray::get(module.getContext(), lanes);
  constexpr StringLiteral name = "tenon.packing";
  return module.getOrInsertGlobal(name, table->getType(), [&] {
    return new GlobalVariable(module, table->getType(), true, GlobalValue::PrivateLinkage, table, name);
  });
}

}  // namespace

void emit_enqueue(Values& values, Instruction& instruction, const Mask& mask) {
  auto& call = cast<CallInst>(instruction);
  IRBuilder<>& builder = values.builder;
  const unsigned lanes = std::min(values.tile.lanes, most_packed_lanes);
  const std::int64_t column_bytes = cast<ConstantInt>(call.getArgOperand(1))->getSExtValue();
  Value* table = mask.empty() ? nullptr : packing_table(*call.getModule());
  Value* queue = values.first(call.getArgOperand(0), 0);
  Value* length = builder.CreateLoad(builder.getInt64Ty(), queue);
  for (unsigned first = 0; first < values.tile.items(); first += lanes) {
    const unsigned part = first / values.tile.lanes;
    const auto share_of = [&](Value* vector) {
      return builder.CreateShuffleVector(vector, createSequentialMask(first % values.tile.lanes, lanes, 0));
    };
    Value* count = builder.getInt64(lanes);
    Value* picks = nullptr;
    if (!mask.empty()) {
      Value* bits =
          builder.CreateZExt(builder.CreateBitCast(share_of(mask[part]), builder.getIntNTy(lanes)), count->getType());
      count = builder.CreateUnaryIntrinsic(Intrinsic::ctpop, bits);
      Value* row = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), most_packed_lanes), table, bits);
      picks =
          builder.CreateZExt(builder.CreateAlignedLoad(FixedVectorType::get(builder.getInt8Ty(), lanes), row, Align()),
                             FixedVectorType::get(builder.getInt32Ty(), lanes));
    }
    Value* end = builder.CreateGEP(builder.getInt32Ty(), values.advance(queue, cache_line), length);
    for (Value* word : drop_begin(call.args(), 2)) {
      Value* words = share_of(builder.CreateFreeze(values.vector(word, part)));
      builder.CreateAlignedStore(picks != nullptr ? values.pick(words, picks) : words, end, Align());
      end = values.advance(end, column_bytes);
    }
    length = builder.CreateAdd(length, count);
  }
  builder.CreateStore(length, queue);
}

}  // namespace tenon::compiler
