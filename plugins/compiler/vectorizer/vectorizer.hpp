// Turns the code of one work-item into the code of a tile of them.
#pragma once

#include <llvm/IR/Function.h>

#include <string>

#include "vectorizer/tile.hpp"

namespace llvm {
class TargetMachine;
class TargetTransformInfo;
}  // namespace llvm

namespace tenon::compiler {

class Shapes;

/// Leaves only scalars and the control flow that Shapes needs, as far as it can.
void prepare_for_vectorizer(llvm::Function& function, llvm::TargetMachine& machine);

void retry_locks_after_release(llvm::Function& function);

/// For code that is not vectorized. `vectorize` does the same.
void drop_local_atomicity(llvm::Function& function);

/// Whether it can be emitted for operands that differ between lanes.
bool has_vector_form(const llvm::Instruction& instruction);

/// What keeps a prepared function from being vectorized, or nothing.
std::string vectorizer_obstacle(llvm::Function& function, const Shapes& shapes);

inline constexpr int cache_line = 64;
inline constexpr unsigned largest_window_bytes = 512;
/// Vector code may read and rewrite this much before and after any local array.
inline constexpr unsigned margin_bytes = 4 * largest_window_bytes;

/// Marks an access to a private array in which the work-items' copies of each element lie side by side.
inline constexpr llvm::StringLiteral interleaved_mark = "tenon.interleaved";

/// On such a store: it is worth making without a test of whether any lane needs it, and so must keep within its array.
inline constexpr llvm::StringLiteral eager_mark = "tenon.eager";

/// Marks an atomic that a later pass will make cheap, and that is to stay as it is. Its prefetch has the mark too.
inline constexpr llvm::StringLiteral tally_mark = "tenon.tally";

/// On an access, the distance to memory that is worth asking for.
inline constexpr llvm::StringLiteral prefetch_mark = "tenon.prefetch";

/// On a store: it may go past the cache.
inline constexpr llvm::StringLiteral stream_mark = "tenon.stream";

/// See queues.cpp.
inline constexpr llvm::StringLiteral enqueue_name = "__tenon_enqueue";

struct VectorizerOptions {
  const llvm::TargetTransformInfo& target;
  Tile tile;
  bool small_objects = false;  ///< Every object that the function can reach is under 2 GiB.
  bool is_tuned = false;       ///< Speed counts for much more than the time to compile.
};

/// Replaces a prepared function, which has no alloca, by one with the same parameters.
llvm::Function& vectorize(llvm::Function& function, const Seeds& seeds, const VectorizerOptions& options);

}  // namespace tenon::compiler
