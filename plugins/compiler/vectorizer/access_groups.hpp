// Loads or stores at constant distances, such as the fields of `float4 v = p[i]`, which wider accesses can serve.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <deque>
#include <optional>

#include "vectorizer/shapes.hpp"

namespace llvm {
class SCEV;
class ScalarEvolution;
}  // namespace llvm

namespace tenon::compiler {

struct AccessGroup {
  struct Member {
    llvm::Instruction* access;
    std::int64_t offset;  ///< In elements, from the first member's address.
  };

  /// In program order, and with elements of one size. Loads happen at the first, stores at the last.
  llvm::SmallVector<Member, 4> members;
  /// In bytes, where the lanes differ and the rows lie at one distance. Otherwise 0.
  std::int64_t row_step = 0;
};

/// A stretch of memory that holds all that the lanes of one part access, and is short enough to be moved whole.
struct Window {
  std::int64_t start = 0;                               ///< In elements, from the first member's lane 0.
  llvm::SmallVector<llvm::SmallVector<int>> positions;  ///< By member and lane.
  llvm::SmallVector<int> sources;                       ///< By position: member * lanes + lane, or -1 in a gap.
  bool has_repeats = false;                             ///< Several lanes share a position.
};

/// By column. Empty unless each has one.
llvm::SmallVector<Window> windows_of(const AccessGroup& group, const Shapes& shapes);

std::int64_t element_bytes(const llvm::Instruction& access);

/// The address of a load or store as a number. With `small_objects` only its low 32 bits, which are enough to tell
/// distances, and simple even where an index may wrap around.
const llvm::SCEV* address_of(llvm::Instruction& access, llvm::ScalarEvolution& evolution, bool small_objects);

std::optional<std::int64_t> constant_of(const llvm::SCEV* value);
/// How far an address moves when each id advances by its step, if that is constant.
std::optional<std::int64_t> step_of(const llvm::SCEV* address, llvm::ArrayRef<std::pair<llvm::Value*, unsigned>> ids,
                                    llvm::ScalarEvolution& evolution);

bool is_plain_access(const llvm::Instruction& instruction);

/// Between loads and stores of one work-item, in one iteration.
class Distances {
 public:
  Distances(llvm::ScalarEvolution& evolution, bool small_objects)
      : evolution_(evolution), small_objects_(small_objects) {}

  /// In bytes, if constant.
  [[nodiscard]] std::optional<std::int64_t> between(llvm::Instruction& from, llvm::Instruction& to) const;
  [[nodiscard]] bool may_overlap(llvm::Instruction& one, llvm::Instruction& other) const;

 private:
  llvm::ScalarEvolution& evolution_;
  bool small_objects_;
};

/// Puts each load and store of the function in one group, most of them alone.
class AccessGroups {
 public:
  AccessGroups(llvm::Function& function, const Shapes& shapes, bool small_objects);
  [[nodiscard]] const AccessGroup& of(const llvm::Instruction& access) const { return *group_of_.lookup(&access); }

 private:
  AccessGroup* join(llvm::Instruction& access, llvm::ArrayRef<llvm::Instruction*> earlier, const Distances& distances);
  [[nodiscard]] bool is_better_together(const AccessGroup& group) const;
  [[nodiscard]] bool can_move(const AccessGroup& group, llvm::ArrayRef<llvm::Instruction*> earlier,
                              const Distances& distances) const;

  const Shapes& shapes_;
  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, AccessGroup*> group_of_;
};

}  // namespace tenon::compiler
