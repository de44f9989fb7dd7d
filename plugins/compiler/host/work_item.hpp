// The function that runs one work-item, and after vectorizing one tile of them.
#pragma once

#include <llvm/IR/Function.h>

#include <array>
#include <cstdint>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/source.hpp>

#include "common/primitives.hpp"
#include "vectorizer/shapes.hpp"

namespace tenon::compiler::host {

/// Calls that stand in a kernel for two of the parameters below, until it is wrapped.
inline constexpr llvm::StringLiteral arguments_name = "__tenon_arguments";
inline constexpr llvm::StringLiteral status_name = "__tenon_status";

/// Its parameters. Those with an axis stand three times.
enum Parameter : unsigned {
  arguments_parameter,
  grid_parameter,
  status_parameter,
  local_variables_parameter,
  local_arguments_parameter,
  frame_parameter,       ///< The tile's private memory.
  state_parameter,       ///< Where the tile starts: see barriers.cpp.
  next_state_parameter,  ///< Receives where it has stopped.
  lane_parameter,        ///< The place in the tile.
  row_parameter,
  last_group_parameter,  ///< Of a bundle, along x.
  interior_parameter,    ///< Whether the whole tile lies in the Interior.
  extent_parameter,      ///< The work-items that this group has.
  group_id_parameter = extent_parameter + 3,
  local_id_parameter = group_id_parameter + 3,
  global_id_parameter = local_id_parameter + 3,
  parameter_count = global_id_parameter + 3
};

constexpr bool is_same_in_group(unsigned parameter) {
  return parameter < frame_parameter || (parameter >= group_id_parameter && parameter < local_id_parameter);
}

/// What is known of the launches that the code will serve.
struct Launches {
  Launches(llvm::Function& code, const sdk::Signature& signature, const sdk::Target& requested);

  [[nodiscard]] bool knows_local() const { return local[0] != 0; }
  /// Code for any local size is what a first launch waits for, also where the kernel allows only one.
  [[nodiscard]] bool is_awaited() const { return target.local[0] == 0; }
  [[nodiscard]] std::uint32_t group_size() const { return local[0] * local[1] * local[2]; }

  /// A group's size in the order of `axes`. Zeros where unknown.
  [[nodiscard]] std::array<std::uint32_t, 3> extent() const;
  /// A tile's size along x, y and z.
  [[nodiscard]] std::array<std::uint32_t, 3> size_of(const Tile& tile) const;

  const sdk::Signature& kernel;
  const sdk::Target& target;
  std::array<std::uint32_t, 3> local;     ///< Zeros where unknown.
  std::array<unsigned, 3> axes{0, 1, 2};  ///< The axis of the lanes, that of the rows, and the third.
  bool whole_groups;
  bool lockstep;  ///< A tile must be exactly one warp.
  /// The group is one long row: the x local id counts all its work-items, and the global ids are its first's.
  bool linear = false;
  /// A tile is one work-item of each of several groups: see bundling.cpp.
  bool bundled = false;
};

/// Hands out constant offsets in one block of memory.
class Layout {
 public:
  std::uint64_t take(std::uint64_t bytes, std::uint64_t alignment) {
    size_ = sdk::round_up(size_, alignment) + bytes;
    return size_ - bytes;
  }
  [[nodiscard]] std::uint64_t size() const { return sdk::round_up(size_, TENON_LOCAL_ALIGNMENT); }

 private:
  std::uint64_t size_ = 0;
};

/// Wraps and erases the kernel.
llvm::Function& make_work_item(llvm::Function& kernel, const Launches& launches);

Seeds seeds_of(const llvm::Function& item, const Launches& launches, const Tile& tile);

/// In these, a value is scalar if it is the same for a whole group.
Shapes shapes_in_group(llvm::Function& item);

/// Makes the lanes of a tile that lie past the group's end do nothing, if there can be any.
void skip_padding(llvm::Function& item, const Launches& launches, const Tile& tile);

/// A field of the grid, as a constant where it is known.
llvm::Value* grid_size(llvm::IRBuilder<>& builder, llvm::Value* grid, const Launches& launches, GridQuery query,
                       unsigned axis);

}  // namespace tenon::compiler::host
