// Gives each lane a work-group of its own. All lanes then have the same local id, so a branch on that id needs no mask,
// and an index made from it reaches elements that lie side by side. Accesses to buffers become scattered in exchange.
//
//   if (id > k) a[id][k] /= a[k][k]   =>   if (id > k) a[id][k][lanes] /= a[k][k][lanes]
//
// Where groups run out, the spare lanes repeat the last group in lockstep, and store what it stores.
#include <llvm/Transforms/Utils/Cloning.h>

#include "common/editing.hpp"
#include "host/lowering.hpp"
#include "host/profile.hpp"
#include "vectorizer/access_groups.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// Enough to give many threads several bundles each.
constexpr std::uint64_t fewest_bundled_groups = 256;
constexpr std::uint64_t fewest_groups_in_row = 32;
/// Of a bundle, so that they stay in the cache.
constexpr std::uint64_t most_bundled_bytes = 256U << 10;

bool can_run_twice(const Instruction& instruction) {
  return !instruction.mayReadOrWriteMemory() || is_plain_access(instruction) || isa<FenceInst>(instruction) ||
         is_call_to(instruction, barrier_name);
}

bool has_many_groups(const Launches& launches) {
  const auto [x, y, z] = launches.target.global;
  return launches.target.has(TENON_VARIANT_SMALL) && launches.target.has(TENON_VARIANT_NO_OFFSET) &&
         x / launches.local[0] >= fewest_groups_in_row && x * y * z / launches.group_size() >= fewest_bundled_groups;
}

}  // namespace

std::optional<Layout> bundle_groups(Function& item, const Launches& launches, const Tile& tile) {
  IRBuilder<> builder(&item.getEntryBlock().front());
  Argument* first = item.getArg(group_id_parameter);
  const auto uses = to_vector(make_pointer_range(first->uses()));
  Value* group = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateAdd(first, item.getArg(lane_parameter)),
                                               item.getArg(last_group_parameter));
  for (Use* use : uses) use->set(group);
  Value* origin = builder.CreateNUWMul(group, builder.getInt32(launches.local[0]));
  item.getArg(global_id_parameter)->replaceAllUsesWith(builder.CreateNUWAdd(origin, item.getArg(local_id_parameter)));
  return interleave_local_memory(item, launches, tile);
}

std::optional<BundleEstimate> estimate_bundle(Function& item, const Launches& launches, unsigned lanes) {
  if (launches.linear || !launches.whole_groups || !has_many_groups(launches) ||
      !all_of(instructions(item), can_run_twice) || !reaches_barriers_together(item)) {
    return std::nullopt;
  }
  ValueToValueMapTy copies;
  Function& trial = *CloneFunction(&item, copies);
  const Tile tile{.lanes = lanes};
  std::optional<BundleEstimate> estimate;
  Launches bundled = launches;
  bundled.bundled = true;
  if (const auto memory = bundle_groups(trial, launches, tile)) {
    const Profile profile = profile_of(trial, Shapes(trial, seeds_of(trial, bundled, tile), tile), Detail::costs);
    const std::uint64_t bytes = memory->size() + (profile.private_bytes * lanes * launches.group_size());
    if (bytes <= most_bundled_bytes) estimate = {profile.tile_cost, bytes};
  }
  trial.eraseFromParent();
  return estimate;
}

}  // namespace tenon::compiler::host
