// The work-items that are on their way to a block which has not been emitted yet.
#pragma once

#include <map>

#include "vectorizer/values.hpp"

namespace tenon::compiler {

struct Arrival {
  llvm::BasicBlock* block = nullptr;  ///< Null for the end of the function.
  llvm::Value* taken = nullptr;       ///< A scalar. Where it is false nobody arrives, whatever the mask.
  Mask mask;
  bool mask_may_be_empty = false;
  llvm::SmallVector<Pieces, 2> phis;  ///< What each of the block's phis receives.
};

/// By the block's place in Shapes::order.
using Arrivals = std::map<unsigned, Arrival>;

/// Emits the code that combines arrivals.
class ArrivalAlgebra {
 public:
  explicit ArrivalAlgebra(Values& values) : values_(values), builder_(values.builder) {}

  /// Takes the edge from one block to the next, for the given work-items.
  Arrival along_edge(llvm::BasicBlock& from, llvm::BasicBlock& to, Arrival who);
  /// No work-item yet.
  Arrival nobody(llvm::BasicBlock& block);

  llvm::Value* anybody(const Arrival& arrival);
  llvm::Value* everybody(const Arrival& arrival);
  /// The mask with `taken` folded in, and spelled out.
  Mask lanes(const Arrival& arrival);

  /// Both happened, one after the other, to different work-items.
  void add(Arrivals& pending, const Arrivals& more);

  /// Emits `if (condition) then else otherwise`. Each side starts from `pending` and may change it. `known` is a mask
  /// that was made before the branch.
  llvm::BranchInst& fork(llvm::Value* condition, Arrivals& pending, const Mask& known, llvm::function_ref<void()> then,
                         llvm::function_ref<void()> otherwise);

  /// Replaces each value that `arrival` carries around a loop by a phi, whose first edge comes from `before`.
  void start_carrying(Arrival& arrival, llvm::BasicBlock* before, bool with_mask);
  /// Gives those phis their back edge, from the current block.
  void finish_carrying(const Arrival& carried, const Arrival& next, bool with_mask);

 private:
  using Combine = llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*, unsigned part)>;

  void combine_phis(Arrival& into, const Arrival& other, Combine combine);
  void add(Arrival& into, const Arrival& more);
  [[nodiscard]] Mask spelled_out(const Mask& mask) const;

  Values& values_;
  llvm::IRBuilder<>& builder_;
};

}  // namespace tenon::compiler
