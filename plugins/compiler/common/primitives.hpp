// The functions that builtins/primitives.h declares and each target lowers.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace tenon::compiler {

inline constexpr llvm::StringLiteral barrier_name = "__tenon_barrier";

inline constexpr llvm::StringLiteral warp_barrier_name = "__tenon_warp_barrier";
inline constexpr llvm::StringLiteral ballot_name = "__tenon_ballot";
inline constexpr llvm::StringLiteral shuffle_name = "__tenon_shuffle";
inline constexpr llvm::StringLiteral meeting_name = "__tenon_meet";
inline constexpr unsigned warp_width = 32;

enum class GridQuery { global_id, global_size, global_offset, dimensions, local_id, local_size, group_id, lane };

/// Whether the answer depends on how work-items are grouped.
constexpr bool reveals_groups(GridQuery query) { return query >= GridQuery::local_id; }

inline bool is_primitive(const llvm::GlobalValue& value) { return value.getName().starts_with("__tenon_"); }

bool is_call_to(const llvm::Value& value, llvm::StringRef name);

std::optional<GridQuery> grid_query(const llvm::Value& value);
llvm::Value* ask_grid(llvm::IRBuilder<>& builder, GridQuery query, unsigned axis);

/// Whether the instruction works with the rest of its warp: by a warp operation, or through volatile memory, as code
/// written for GPUs that ran warps in lockstep does.
bool needs_lockstep(const llvm::Instruction& instruction);

/// Replaces each grid query in `function` by the 64-bit value that `lower` builds in its place.
void lower_grid_queries(llvm::Function& function,
                        llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, GridQuery, unsigned axis)> lower);

/// Loads the field of a tenon_grid that answers a query about sizes, as 64 bits.
llvm::Value* load_grid_field(llvm::IRBuilder<>& builder, llvm::Value* grid, GridQuery query, unsigned axis);

/// Loads memory that stays the same during a launch.
llvm::LoadInst* load_invariant(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* base, std::uint64_t offset);

/// Hands out local memory to local-memory arguments, in the order of the parameters.
class LocalArguments {
 public:
  explicit LocalArguments(llvm::Value* start) : next_(start) {}
  llvm::Value* take(llvm::IRBuilder<>& builder, llvm::Value* bytes);

 private:
  llvm::Value* next_;
};

}  // namespace tenon::compiler
