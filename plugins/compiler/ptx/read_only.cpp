// Where buffers do not overlap, one that the kernel never writes stays the same for the whole launch. Its loads can
// then pass any store or barrier, in LLVM and in the assembler.
//
//   load %x   =>   load %x, !invariant.load        which becomes ld.global.nc
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/passes.hpp"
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

/// A load with nothing before it to pass gains nothing, and a kernel with only ordinary loads can start early in a
/// graph.
void unmark_early_loads(Function& entry) {
  SmallPtrSet<const BasicBlock*, 16> after_writes;
  SmallVector<const BasicBlock*> pending;
  for (const BasicBlock& block : entry) {
    if (any_of(block, std::mem_fn(&Instruction::mayWriteToMemory))) append_range(pending, successors(&block));
  }
  while (!pending.empty()) {
    if (const BasicBlock* block = pending.pop_back_val(); after_writes.insert(block).second)
      append_range(pending, successors(block));
  }
  for (BasicBlock& block : entry) {
    for (Instruction& instruction : block) {
      if (after_writes.contains(&block) || instruction.mayWriteToMemory()) break;
      instruction.setMetadata(LLVMContext::MD_invariant_load, nullptr);
    }
  }
}

}  // namespace tenon::compiler::ptx
