// What stands for each of a work-item's values in the code of a tile.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

#include "vectorizer/shapes.hpp"

namespace tenon::compiler {

/// One part's share of a value. Which fields are set follows from the shape alone.
struct Piece {
  llvm::Value* first = nullptr;       ///< Lane 0, unless varying.
  llvm::Value* guard = nullptr;       ///< If guarded.
  llvm::Value* wrap_guard = nullptr;  ///< If may_wrap.
  llvm::Value* vector = nullptr;      ///< Unless exact.

  static constexpr std::array fields{&Piece::first, &Piece::guard, &Piece::wrap_guard, &Piece::vector};
};

/// By part. Parts that share a value hold the same piece.
using Pieces = llvm::SmallVector<Piece, 4>;

/// By part, the lanes that are active. Empty where all are. Code runs only while some lane of the tile is active.
using Mask = llvm::SmallVector<llvm::Value*, 4>;

class Values {
 public:
  Values(llvm::IRBuilder<>& builder_to_use, const Shapes& known_shapes, const Tile& chosen_tile)
      : builder(builder_to_use), shapes(known_shapes), tile(chosen_tile) {}

  void set(const llvm::Value* value, Pieces pieces) { pieces_[value] = std::move(pieces); }
  [[nodiscard]] Piece piece(llvm::Value* value, unsigned part) const;
  [[nodiscard]] llvm::Value* first(llvm::Value* value, unsigned part) const { return piece(value, part).first; }
  llvm::Value* vector(llvm::Value* value, unsigned part);
  /// The value in the form of a shape that covers its own.
  Pieces widen_to(const Shape& shape, llvm::Value* value);

  /// The first part that has the same share as `part` of a value of this shape.
  [[nodiscard]] unsigned owner(const Shape& shape, unsigned part) const;
  /// Calls `make` for the owners only.
  Pieces build(const Shape& shape, llvm::function_ref<Piece(unsigned part)> make) const;

  /// The lanes for which some part needs the owner's share. Null where all are.
  llvm::Value* lanes_needing(const Shape& shape, unsigned part, const Mask& mask);
  llvm::Value* any(llvm::Value* lanes);
  llvm::Value* any(const Mask& mask);
  llvm::Value* all(const Mask& mask);

  [[nodiscard]] llvm::FixedVectorType* vector_type(llvm::Type* element) const;
  /// Spells out the null that stands for all lanes.
  [[nodiscard]] llvm::Value* or_all(llvm::Value* lanes) const;
  llvm::Value* splat(llvm::Value* scalar);
  /// The elements at the given indices.
  llvm::Value* pick(llvm::Value* elements, llvm::Value* indices);
  /// Integers or pointers, plus a constant.
  llvm::Value* advance(llvm::Value* scalar, std::int64_t by);

  /// `locality` is LLVM's: 3 for the nearest cache.
  llvm::Instruction* prefetch(llvm::Value* address, unsigned locality);
  [[nodiscard]] llvm::BasicBlock* new_block() const;
  using Results = llvm::SmallVector<llvm::Value*>;
  /// Emits `likely ? then : otherwise`. The two give nulls at the same places.
  Results choose(llvm::Value* likely, llvm::function_ref<Results()> then, llvm::function_ref<Results()> otherwise);
  /// Room for a window, or for a value of each work-item, during one instruction. Slot 0 takes what inactive lanes
  /// access.
  llvm::Value* stack_slot(unsigned index);

  llvm::IRBuilder<>& builder;
  const Shapes& shapes;
  const Tile& tile;

 private:
  llvm::DenseMap<const llvm::Value*, Pieces> pieces_;
  llvm::SmallVector<llvm::Value*> stack_slots_;
};

/// Emits an instruction that touches no memory.
void emit_arithmetic(Values& values, llvm::Instruction& instruction, const Mask& mask);

void emit_ballot(Values& values, llvm::Instruction& call, const Mask& mask);
void emit_shuffle(Values& values, llvm::Instruction& call);
void emit_enqueue(Values& values, llvm::Instruction& instruction, const Mask& mask);

/// Emits an atomic or a call, once for each active work-item.
void emit_per_item(Values& values, llvm::Instruction& instruction, const Mask& mask);

}  // namespace tenon::compiler
