// Chooses which work-items run in lockstep.
#pragma once

#include <vector>

#include "common/passes.hpp"
#include "host/work_item.hpp"

namespace llvm {
class TargetTransformInfo;
}

namespace tenon::compiler::host {

/// One way to run a work-item's code. All give the same results.
struct Form {
  /// See repacking.cpp and bundling.cpp.
  enum Plan : std::uint8_t { tiled, repacked, bundled };
  /// See prefetching.cpp and streaming.cpp.
  enum Traffic : std::uint8_t { prefetched, plain, streamed };

  Tile tile;
  Order order = Order::scheduled;
  Traffic traffic = prefetched;
  Plan plan = tiled;

  bool operator==(const Form&) const = default;
};

unsigned vector_bits(const llvm::TargetTransformInfo& target);
/// Whether one work-item fills the vector unit by itself.
bool is_vector_code_already(llvm::Function& item);
void choose_axes(llvm::Function& item, Launches& launches, const llvm::TargetTransformInfo& target);
/// They show how values differ across lanes and across rows, before a tile is chosen.
Shapes sample_shapes(llvm::Function& item, const Launches& launches);
/// The form that should be quickest, then those that the data or the processor may favour.
std::vector<Form> list_forms(llvm::Function& item, const Launches& launches, const llvm::TargetTransformInfo& target);

}  // namespace tenon::compiler::host
