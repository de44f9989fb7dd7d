// Keeps the branches that let whole warps sit out a step of a reduction or a scan. The assembler would run so short a
// step in every warp under a predicate, where an access to local memory takes its turn even if no lane wants it.
//
//   if (id < 32) t[id] += t[id + 32]   =>   if (id < 32) { an empty event, which takes no predicate;  t[id] += ... }
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include "common/program.hpp"
#include "common/variants.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

bool is_for_some_threads(BasicBlock& block) {
  using namespace PatternMatch;
  BasicBlock* before = block.getSinglePredecessor();
  ICmpInst::Predicate ignored{};
  return before != nullptr && block.getSingleSuccessor() != nullptr &&
         match(before->getTerminator(),
               m_Br(m_c_ICmp(ignored, m_ZExtOrSelf(m_Intrinsic<Intrinsic::nvvm_read_ptx_sreg_tid_x>()), m_Value()),
                    m_BasicBlock(), m_BasicBlock()));
}

bool touches_local_memory(Instruction& instruction) {
  const Value* pointer = accessed_pointer(instruction);
  return pointer != nullptr && pointer->getType()->getPointerAddressSpace() == local_space;
}

}  // namespace

void keep_branches_of_idle_warps(Function& entry) {
  for (BasicBlock& block : entry) {
    if (!is_for_some_threads(block) || count_if(block, touches_local_memory) < 2) continue;
    IRBuilder<> builder(&block, block.getFirstInsertionPt());
    builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "pmevent.mask 0;", "", true));
  }
}

}  // namespace tenon::compiler::ptx
