// Computes a value again, in a place that the first computation does not reach.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <functional>

namespace tenon::compiler::host {

class Recomputer {
 public:
  /// Such as that a sum does not overflow. They hold only for work-items that have run the original.
  enum class Promises : std::uint8_t { kept, dropped };

  /// Arguments and constants are always at hand.
  Recomputer(std::function<bool(const llvm::Instruction&)> is_at_hand, Promises promises)
      : is_at_hand_(std::move(is_at_hand)), promises_(promises) {}

  /// Whether a little harmless arithmetic leads to the value from what is at hand.
  [[nodiscard]] bool is_cheap(const llvm::Value* value) const;
  /// `stand_in` may replace what is at hand.
  llvm::Value* recompute(llvm::Value* value, llvm::IRBuilder<>& builder,
                         llvm::function_ref<llvm::Value*(llvm::Value*)> stand_in = std::identity()) const;

 private:
  bool fits(const llvm::Value* value, int& budget) const;

  std::function<bool(const llvm::Instruction&)> is_at_hand_;
  Promises promises_;
};

}  // namespace tenon::compiler::host
