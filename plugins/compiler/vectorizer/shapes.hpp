// How each value, and the flow of control, differs between the work-items of a tile.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "vectorizer/tile.hpp"

namespace tenon::compiler {

/// By lane, through all columns of a row.
using Offsets = llvm::SmallVector<std::int64_t, 32>;

struct Shape {
  /// Along a row.
  enum Kind : std::uint8_t {
    uniform,
    strided,  ///< Each lane holds lane 0's value plus a constant offset.
    varying
  };

  /// The test that a strided value adds to those of its operands. Each is made on scalars, from the first and last
  /// lanes of the operand `subject`.
  enum Test : std::uint8_t {
    none,
    no_wrap,    ///< The subject does not wrap around.
    wide_wrap,  ///< The same, where a failure would leave the low 32 bits right. Goes into `may_wrap`.
    follows,    ///< No wrap, and the result moves as far as the subject: x % n, min(x, n).
    steady,     ///< No wrap, and the result does not move: x / n, x < n.
    unequal,    ///< No lane equals the other operand.
    selected    ///< A select picks the subject.
  };

  Kind kind = uniform;
  bool by_row = false;    ///< It differs between rows.
  bool guarded = false;   ///< The stride holds only where a run-time guard does.
  bool may_wrap = false;  ///< The stride holds for the low 32 bits, and for the rest where a second guard does.
  Test test = none;
  bool is_signed = false;  ///< Of the test.
  std::uint8_t subject = 0;
  std::int64_t stride = 0;
  llvm::ArrayRef<std::int64_t> irregular;  ///< The offsets, where they are not multiples of a stride.

  /// Unsigned, since offsets wrap around as their values do.
  [[nodiscard]] std::uint64_t offset(unsigned lane) const {
    return irregular.empty() ? static_cast<std::uint64_t>(stride) * lane : irregular[lane];
  }
  [[nodiscard]] std::int64_t distance(unsigned from, unsigned to) const {
    return static_cast<std::int64_t>(offset(to) - offset(from));
  }

  [[nodiscard]] bool is_scalar() const { return kind == uniform && !by_row; }
  [[nodiscard]] bool is_exact() const { return kind != varying && !guarded && !may_wrap; }
  bool operator==(const Shape&) const = default;
};

/// The function must have reducible control flow, no switch, and loops in simplified and LCSSA form.
class Shapes {
 public:
  Shapes(llvm::Function& function, const Seeds& seeds, const Tile& tile);

  [[nodiscard]] Shape of(const llvm::Value* value) const { return shapes_.lookup(value); }
  /// Whether work-items can arrive by different edges, or in different iterations of a loop.
  [[nodiscard]] bool is_divergent(const llvm::BasicBlock* block) const { return joins_.contains(block); }
  /// Whether some work-items can leave while others go on.
  [[nodiscard]] bool is_divergent(const llvm::Loop* loop) const { return divergent_loops_.contains(loop); }

  /// Whether only a branch that the source marks as unlikely leads here.
  [[nodiscard]] bool is_rare(const llvm::BasicBlock* block) const { return rare_.contains(block); }

  /// Of a seed, in the first lane.
  [[nodiscard]] unsigned zero_bits(const llvm::Value* seed) const { return zero_bits_.lookup(seed); }
  /// Gives `shape` these offsets, as a stride if they have one.
  [[nodiscard]] Shape with_offsets(Shape shape, const Offsets& offsets) const;

  [[nodiscard]] const Tile& tile() const { return tile_; }
  [[nodiscard]] const llvm::DominatorTree& dominators() const { return dominators_; }
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  /// Every edge but a back edge goes forward in this order.
  [[nodiscard]] const std::vector<llvm::BasicBlock*>& order() const { return order_; }

 private:
  bool update(const llvm::Instruction& instruction);
  [[nodiscard]] Shape of_phi(const llvm::PHINode& phi) const;
  void spread_divergence(llvm::ArrayRef<llvm::BasicBlock*> starts, const llvm::Loop* loop);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> order_;
  Tile tile_;
  mutable llvm::BumpPtrAllocator offsets_;
  llvm::DenseMap<const llvm::Value*, unsigned> zero_bits_;
  bool has_rows_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseSet<const llvm::BasicBlock*> divergent_branches_;
  llvm::DenseSet<const llvm::BasicBlock*> joins_;
  llvm::DenseSet<const llvm::BasicBlock*> rare_;
  llvm::DenseSet<const llvm::Loop*> divergent_loops_;
};

/// The shape of an instruction other than a phi, from those of its operands.
Shape infer_shape(const llvm::Instruction& instruction, const Shapes& shapes);

/// The offsets of a bit operation or a comparison, where the lanes' low bits settle them.
std::optional<Offsets> offsets_from_low_bits(const llvm::Instruction& instruction, const Shapes& shapes);

/// Whether each work-item must run the instruction itself, whatever its operands.
bool runs_per_item(const llvm::Instruction& instruction);

}  // namespace tenon::compiler
