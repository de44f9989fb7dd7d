// Finds stores that may go past the cache: those that fill large buffers which the kernel never reads. The processor
// then need not fetch each line before it is overwritten.
#include <llvm/Analysis/ValueTracking.h>

#include "common/editing.hpp"
#include "host/lowering.hpp"
#include "vectorizer/memory.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// The next kernel may well find less than this in the cache.
constexpr std::uint64_t fewest_streamed_bytes = 16U << 20;

}  // namespace

std::vector<StoreInst*> find_streamed_stores(Function& item, const Launches& launches, const Shapes& shapes) {
  SmallPtrSet<const Value*, 8> read;
  for (Instruction& access : instructions(item)) {
    // Others would not see such stores in order.
    if (access.isAtomic() || access.isVolatile()) return {};
    if (isa<LoadInst>(access)) read.insert(getUnderlyingObject(access.getOperand(0), 0));
  }
  std::vector<StoreInst*> stores;
  std::uint64_t bytes = 0;
  for (StoreInst* store : collect<StoreInst>(item)) {
    const Value* object = getUnderlyingObject(store->getPointerOperand(), 0);
    if (is_local_memory(object) || isa<AllocaInst>(object) || read.contains(object) ||
        windows_of({{{store, 0}}}, shapes).empty())
      continue;
    stores.push_back(store);
    bytes += element_bytes(*store) << (3 * shapes.loops().getLoopDepth(store->getParent()));
  }
  const auto [x, y, z] = launches.target.global;
  if (bytes * x * y * z < fewest_streamed_bytes) stores.clear();
  return stores;
}

}  // namespace tenon::compiler::host
