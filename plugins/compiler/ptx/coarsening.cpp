// Chooses how many groups one block runs. A GPU starts blocks more slowly than it gets through short ones, and a thread
// that does the work of several can wait for all their loads at once. entry.cpp lays the groups out.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>
#include <tenon/sdk/grid.hpp>

#include "common/editing.hpp"
#include "common/program.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

constexpr unsigned most_groups_per_block = 4;
constexpr unsigned most_groups_of_bytes = 8;
// For all of a block's groups. Neighbouring rows share work, so they may have more instructions, and any number of
// loads.
constexpr unsigned coarse_size = 640;
constexpr unsigned coarse_size_of_rows = 1600;
constexpr unsigned coarse_loads = 48;
/// With more in one group, the stores set the pace.
constexpr unsigned most_stores = 2;
/// Some groups of the axis keep a block each, so it must have several times the factor.
constexpr std::uint64_t least_coarse_blocks = 8;

/// Whether the threads of a block can go through the code again, for another group, and have done so soon.
bool is_repeatable(Function& entry) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(entry, back_edges);
  const PostDominatorTree post_dominators(entry);
  return back_edges.empty() && all_of(instructions(entry), [&](const Instruction& instruction) {
           const auto* call = dyn_cast<CallInst>(&instruction);
           if (call == nullptr) return !isa<AllocaInst>(instruction);
           // Kernels get away with returning before a barrier only because those threads are then gone.
           if (call->getIntrinsicID() == Intrinsic::nvvm_barrier0)
             return post_dominators.dominates(call->getParent(), &entry.getEntryBlock());
           return call->isInlineAsm() || isa<IntrinsicInst>(call);
         });
}

template <class Access>
std::vector<Access*> global_accesses(Function& entry) {
  std::vector<Access*> found = collect<Access>(entry);
  erase_if(found, [](const Access* access) { return access->getPointerAddressSpace() != global_space; });
  return found;
}

}  // namespace

bool depends_on_its_block(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr) return false;
    if (const auto* code = dyn_cast<InlineAsm>(call->getCalledOperand()))
      return code->hasSideEffects() || StringRef(code->getAsmString()).contains('%');
    return call->getCalledOperand()->getName().contains(".sreg.");
  });
}

Coarsening choose_coarsening(Function& entry, const sdk::Signature& signature, const sdk::Target& target) {
  if (target.form < 2 || target.global[0] == 0 || target.local[0] == 0 || entry.getSubprogram() != nullptr ||
      global_accesses<StoreInst>(entry).size() > most_stores || !is_repeatable(entry))
    return {};
  const unsigned size = entry.getInstructionCount();
  const auto loads = global_accesses<LoadInst>(entry);
  const bool reads_bytes = all_of(loads, [](const LoadInst* load) { return load->getType()->isIntegerTy(8); });
  const unsigned wanted =
      std::min(target.form, reads_bytes && !loads.empty() ? most_groups_of_bytes : most_groups_per_block);
  Coarsening chosen;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t groups = sdk::divide_up(target.global[axis], target.local[axis]);
    if (groups > sdk::max_cuda_groups[axis]) return {};
    const unsigned affordable = has_neighbouring_rows(signature, axis)
                                    ? coarse_size_of_rows / size
                                    : std::min(coarse_size / size, coarse_loads / std::max<unsigned>(loads.size(), 1));
    const unsigned factor = std::bit_floor(std::min(wanted, affordable));
    if (factor > 1 && groups >= least_coarse_blocks * factor) chosen = {axis, factor, (groups - 2) / factor};
  }
  return chosen;
}

}  // namespace tenon::compiler::ptx
