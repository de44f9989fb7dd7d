// Loads or stores that one wide access and some shuffles can serve, such as the fields of `float4 v = p[i]`.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <deque>

#include "vectorizer/shapes.hpp"

namespace tenon::compiler {

struct AccessGroup {
  struct Member {
    llvm::Instruction* access;
    std::int64_t offset;  ///< In elements, from the first member's address.
  };

  /// In program order. Loads happen at the first, stores at the last.
  llvm::SmallVector<Member, 4> members;
  /// In elements. Zero where the addresses have no stride that a wide access suits.
  std::int64_t stride = 0;
};

/// Puts each load and store of the function in one group, most of them alone.
class AccessGroups {
 public:
  AccessGroups(llvm::Function& function, const Shapes& shapes);
  [[nodiscard]] const AccessGroup& of(const llvm::Instruction& access) const { return *group_of_.lookup(&access); }

 private:
  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, const AccessGroup*> group_of_;
};

}  // namespace tenon::compiler
