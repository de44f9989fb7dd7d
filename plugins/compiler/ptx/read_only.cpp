// Where buffers do not overlap, one that the kernel never writes stays the same for the whole launch. Its loads can
// then pass any store or barrier, in LLVM and in the assembler.
//
//   load %x   =>   load %x, !invariant.load        which becomes ld.global.nc
//
// In any buffer, a load that comes before its work-item's writes and barriers can pass all that other work-items do.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/editing.hpp"
#include "common/program.hpp"
#include "common/variants.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

SmallVector<const Value*> objects_of(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects;
}

constexpr StringLiteral first_load_mark = "tenon.first";

/// The loads that no path reaches from an instruction of that kind.
SmallVector<LoadInst*> loads_before(Function& function, function_ref<bool(Instruction&)> is_obstacle) {
  SmallPtrSet<const BasicBlock*, 16> reached;
  SmallVector<const BasicBlock*> pending;
  for (BasicBlock& block : function) {
    if (any_of(block, is_obstacle)) append_range(pending, successors(&block));
  }
  while (!pending.empty()) {
    if (const BasicBlock* block = pending.pop_back_val(); reached.insert(block).second)
      append_range(pending, successors(block));
  }
  SmallVector<LoadInst*> loads;
  for (BasicBlock& block : function) {
    for (Instruction& instruction : block) {
      if (reached.contains(&block) || is_obstacle(instruction)) break;
      if (auto* load = dyn_cast<LoadInst>(&instruction)) loads.push_back(load);
    }
  }
  return loads;
}

}  // namespace

void mark_read_only_buffers(Function& kernel) {
  SmallPtrSet<const Value*, 8> written;
  for (Instruction* instruction : collect(kernel)) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(instruction);
    if (!instruction->mayWriteToMemory() || is_call_to(*instruction, barrier_name)) continue;
    if (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic()) continue;
    const Value* pointer = isa<MemIntrinsic>(instruction) ? instruction->getOperand(0) : accessed_pointer(*instruction);
    // Inline PTX may write anywhere, and a fence may be there to see what others write.
    if (pointer == nullptr) return;
    for (const Value* object : objects_of(pointer)) {
      if (!isa<Argument, AllocaInst, GlobalVariable>(object)) return;
      written.insert(object);
    }
  }
  const auto stays_the_same = [&](const Value* object) { return isa<Argument>(object) && !written.contains(object); };
  for (LoadInst* load : collect<LoadInst>(kernel)) {
    if (load->getPointerAddressSpace() == global_space && all_of(objects_of(load->getPointerOperand()), stays_the_same))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel.getContext(), {}));
  }
}

void mark_first_loads(Function& kernel) {
  const auto may_change_buffers = [](Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    return instruction.mayWriteToMemory() && (store == nullptr || store->getPointerAddressSpace() != local_space);
  };
  for (LoadInst* load : loads_before(kernel, may_change_buffers)) {
    if (load->getPointerAddressSpace() == global_space)
      load->setMetadata(first_load_mark, MDNode::get(kernel.getContext(), {}));
  }
}

bool can_start_at_once(const LoadInst& load) {
  return load.isSimple() && load.getPointerAddressSpace() == global_space &&
         (load.hasMetadata(LLVMContext::MD_invariant_load) || load.hasMetadata(first_load_mark));
}

/// A load with nothing before it to pass gains nothing, and a kernel with only ordinary loads can start early in a
/// graph.
void unmark_early_loads(Function& entry) {
  for (LoadInst* load : loads_before(entry, std::mem_fn(&Instruction::mayWriteToMemory)))
    load->setMetadata(LLVMContext::MD_invariant_load, nullptr);
}

}  // namespace tenon::compiler::ptx
