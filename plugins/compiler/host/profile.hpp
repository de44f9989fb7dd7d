// What a work-item's code would be like as vector code, for those who choose how to tile it.
#pragma once

#include "host/overlap.hpp"
#include "vectorizer/shapes.hpp"

namespace tenon::compiler::host {

/// Costs are rough times for one vector's worth of work-items, with each loop of unknown length taken to run eight
/// times.
struct Profile {
  double scalar_cost = 0;
  double vector_cost = 0;
  double tile_cost = 0;  ///< The same for comparing two kinds of tile: with masks and guards, and less for scalars.
  unsigned instructions = 0;
  std::uint64_t private_bytes = 0;
  unsigned element_bits = 32;  ///< The width that most vector arithmetic has, or at least fits.
  unsigned carried_bits = 0;   ///< The most that one loop keeps from iteration to iteration, in each lane.

  bool has_barrier = false;
  bool has_divergent_loop = false;
  bool rows_diverge = false;         ///< A loop would be divergent only in a tile with several rows.
  bool has_narrow_accesses = false;  ///< Of bytes or shorts that lie next to each other.

  bool rows_share_loads = false;
  bool is_stencil = false;        ///< A row's many loads from one array are likely to be the next row's too.
  std::int64_t closest_rows = 0;  ///< See the function.
  bool has_prefetches = false;
  bool walks_rows = false;  ///< In an innermost loop, each work-item goes along memory of its own.
  std::vector<Stretch> stretches;
};

/// In bytes, of the accesses whose lanes lie far apart and whose rows share cache lines. 0 if there are none.
std::int64_t closest_rows(llvm::Function& item, const Shapes& shapes);

/// `costs` leaves out the stretches, and what rows have in common.
enum class Detail : std::uint8_t { costs, all };

Profile profile_of(llvm::Function& item, const Shapes& shapes, Detail detail);

}  // namespace tenon::compiler::host
