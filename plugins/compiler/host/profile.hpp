// What a work-item's code would be like as vector code, for those who choose how to tile it.
#pragma once

#include "vectorizer/shapes.hpp"

namespace tenon::compiler::host {

/// Costs are rough times for one vector's worth of work-items, with each loop taken to run eight times.
struct Profile {
  double scalar_cost = 0;
  double vector_cost = 0;
  unsigned instructions = 0;
  unsigned element_bits = 32;  ///< The width that most vector arithmetic has, or at least fits.
  unsigned carried_bits = 0;   ///< The most that one loop keeps from iteration to iteration, in each lane.
  bool has_loop = false;
  bool has_barrier = false;
  bool has_divergent_loop = false;
  bool has_narrow_access = false;
  bool rows_share_loads = false;
  bool walks_rows = false;  ///< In an innermost loop, each work-item goes along memory of its own.
};

Profile profile_of(llvm::Function& item, const Shapes& shapes);

}  // namespace tenon::compiler::host
