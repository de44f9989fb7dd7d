// Emits CUDA's warp operations, for a tile that is exactly one warp.
//
//   __tenon_ballot(%vote)            =>   bitcast (%vote & mask) to i32
//   __tenon_shuffle(%value, %from)   =>   <%value[%from[0] % 32], %value[%from[1] % 32], ...>
#include <llvm/Analysis/VectorUtils.h>

#include "common/primitives.hpp"
#include "vectorizer/values.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

Value* whole_warp(Values& values, function_ref<Value*(unsigned part)> share) {
  const auto parts = to_vector(map_range(seq(values.tile.parts()), share));
  return parts.size() == 1 ? parts[0] : concatenateVectors(values.builder, parts);
}

}  // namespace

void emit_ballot(Values& values, Instruction& call, const Mask& mask) {
  Value* votes = whole_warp(values, [&](unsigned part) {
    Value* vote = values.vector(call.getOperand(0), part);
    return mask.empty() ? vote : values.builder.CreateLogicalAnd(mask[part], vote);
  });
  values.set(&call, Pieces(values.tile.parts(), {.first = values.builder.CreateBitCast(votes, call.getType())}));
}

void emit_shuffle(Values& values, Instruction& call) {
  IRBuilder<>& builder = values.builder;
  Value* warp =
      whole_warp(values, [&](unsigned part) { return builder.CreateFreeze(values.vector(call.getOperand(0), part)); });
  Value* source = call.getOperand(1);
  values.set(&call, values.build(values.shapes.of(&call), [&](unsigned part) {
    if (values.shapes.of(source).is_scalar()) {
      return Piece{
          .first = builder.CreateExtractElement(warp, builder.CreateAnd(values.first(source, part), warp_width - 1))};
    }
    Value* sources = builder.CreateAnd(builder.CreateFreeze(values.vector(source, part)), warp_width - 1);
    return Piece{.vector = values.pick(warp, sources)};
  }));
}

}  // namespace tenon::compiler
