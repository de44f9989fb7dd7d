// The passes between a flattened kernel and host code. Each is described where it is defined, and pipeline.cpp gives
// their order.
#pragma once

#include <llvm/IR/Function.h>

#include <string>

#include "common/variants.hpp"
#include "host/work_item.hpp"

namespace llvm {
class Loop;
class ScalarEvolution;
class TargetTransformInfo;
}  // namespace llvm

namespace tenon::compiler::host {

void check_bounds(llvm::Function& kernel, const sdk::Signature& signature);
void lower_failures(llvm::Function& kernel);
void poll_in_loops(llvm::Function& kernel);
void count_barriers(llvm::Function& kernel);
void expand_block_copies(llvm::Function& item);
void compare_running_extremes(llvm::Function& kernel);

/// On a call of the barrier: it waits for nobody, but lets the group's other tiles run.
inline constexpr llvm::StringLiteral yield_mark = "tenon.yield";
void emit_yield(llvm::IRBuilder<>& builder);
/// The headers of the loops in which a warp may wait for another.
llvm::SmallVector<llvm::BasicBlock*> find_waiting_loops(llvm::Function& function);
void yield_in_waiting_loops(llvm::Function& item);

/// A buffer whose updates can wait, and come in any order.
struct Tally {
  unsigned parameter;
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Constant* identity;
  llvm::MDNode* mark;
};

/// Nothing but its own parameter may reach a buffer.
std::vector<Tally> mark_tallies(llvm::Function& kernel, const sdk::Signature& signature);
/// Returns tenon_host_kernel::settle.
llvm::Function& keep_tallies(llvm::Function& run, llvm::ArrayRef<Tally> tallies, const sdk::Signature& signature);

/// Tells whether there was a loop to look at, which may now be left for LLVM to remove.
bool recognize_float_updates(llvm::Function& item);
void skip_idle_atomics(llvm::Function& run);

/// Tells whether there were any, in which case it has left variables for LLVM to remove.
bool merge_stores(llvm::Function& item, bool small_objects);

/// Tells whether there were any, in which case loops have lost their simplified form.
bool store_while_leaving(llvm::Function& item, const Shapes& shapes);

/// Along each axis, the global ids from `first` up to `end`.
struct Interior {
  std::array<std::int64_t, 3> first{};
  std::array<std::int64_t, 3> end{INT32_MAX, INT32_MAX, INT32_MAX};
};

/// Nothing where it would not pay. Otherwise it has left branches on constants for LLVM to remove.
std::optional<Interior> split_off_interior(llvm::Function& item, const Launches& launches);

/// Every object must be small.
void share_addresses(llvm::Function& item);

void count_equal_loops(llvm::Function& item, const Shapes& shapes);
/// Both mark loops for LLVM's unroller, and tell whether there were any.
bool request_whole_unrolling(llvm::Function& item);
bool request_row_unrolling(llvm::Function& item, const Shapes& shapes);
/// The bytes by which an iteration takes each work-item along memory of its own, or 0.
std::uint64_t step_along_rows(const llvm::Loop& loop, const Shapes& shapes, llvm::ScalarEvolution& evolution);

void mark_prefetches(llvm::Function& item, const Launches& launches);
void forget_prefetches(llvm::Function& item);

std::vector<llvm::StoreInst*> find_streamed_stores(llvm::Function& item, const Launches& launches,
                                                   const Shapes& shapes);

/// Work-items that are in the middle of a loop.
struct Queue {
  /// The parameters through which `step` is told its place in the queue, and how many iterations to run at most.
  static constexpr unsigned index = local_id_parameter;
  static constexpr unsigned length = extent_parameter;
  static constexpr unsigned iterations = state_parameter;

  llvm::Function* step = nullptr;
  std::uint64_t offset = 0;  ///< Among the local variables.
};

/// Its header, or null.
llvm::BasicBlock* find_loop_to_repack(llvm::Function& item, const Launches& launches, const Shapes& shapes);
Queue repack(llvm::BasicBlock& header, const Launches& launches, Layout& scratch);

struct BundleEstimate {
  double cost;  ///< As a Profile's `tile_cost`.
  std::uint64_t bytes;
};

/// Nothing where the groups cannot be bundled.
std::optional<BundleEstimate> estimate_bundle(llvm::Function& item, const Launches& launches, unsigned lanes);
/// Returns the local memory, or nothing if that is an obstacle.
std::optional<Layout> bundle_groups(llvm::Function& item, const Launches& launches, const Tile& tile);

/// A module of the variables alone, or null.
std::unique_ptr<llvm::Module> extract_program_variables(llvm::Module& program);
void import_program_variables(llvm::Function& item);
Layout place_local_variables(llvm::Function& item);
/// Gives each lane local memory of its own. Fails, after doing part of it, where there is none or it is too irregular.
std::optional<Layout> interleave_local_memory(llvm::Function& item, const Launches& launches, const Tile& tile);
/// Tells whether there were any, in which case it has left variables for LLVM to remove.
bool keep_arrays_in_registers(llvm::Function& item, const Shapes& shapes);
Layout place_private_variables(llvm::Function& item, const Tile& tile);

/// What the loop over a work-group needs to know.
struct TileCode {
  llvm::Function* function = nullptr;
  Tile tile;
  Layout local_variables;  ///< With the queue.
  std::uint64_t declared_local_bytes = 0;
  Layout frame;
  Queue queue;
  std::optional<Interior> interior;
  std::vector<Tally> tallies;
  /// States are the places at which a tile can stop: the barriers, then the yields. With any, each tile of a group has
  /// a frame of its own.
  std::uint32_t states = 0;
  std::uint32_t barriers = 0;
  /// Where the frame holds the state. None where all tiles of a group are always in the same one.
  std::optional<std::uint64_t> state_offset;
  bool moves_together = false;  ///< No work-item's way to a barrier differs from another's.

  std::vector<std::string> barrier_places;  ///< In checked mode, where each stands in the source.
  bool is_checked = false;
  bool streams = false;          ///< Some stores go past the cache.
  bool groups_may_wait = false;  ///< For each other, through atomic or volatile accesses.

  std::uint32_t cost = 0;
  std::uint32_t forms = 1;
  bool transposes = false;  ///< Lanes lie far apart where rows lie close together.

  /// Whether the loop around it would be a good part of the work.
  [[nodiscard]] bool is_tiny() const { return tile.items() == 1 && forms > 1 && cost != 0 && cost <= 32; }
};

inline constexpr std::uint32_t finished_state = ~0U;
inline constexpr std::uint32_t start_state = finished_state - 1;

bool reaches_barriers_together(llvm::Function& item);
void split_at_barriers(TileCode& code, const Launches& launches, const llvm::TargetTransformInfo& target);
llvm::Function& export_group_loop(const TileCode& code, const Launches& launches);
void guard_rotations_by_zero(llvm::Function& run);
/// The type in which the processor best keeps a mask of the tile, if that is not one bit for each lane. Otherwise null.
llvm::Type* wide_mask_type(llvm::LLVMContext& context, const Tile& tile, const llvm::TargetTransformInfo& target);
void widen_masks(llvm::Function& function, const Tile& tile, const llvm::TargetTransformInfo& target);

std::string link_shared_object(const std::string& object, bool needs_libraries);

}  // namespace tenon::compiler::host
