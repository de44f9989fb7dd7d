#include "common/editing.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace tenon::compiler {
using namespace llvm;

void set_unrolling(Instruction& latch, unsigned times) {
  LLVMContext& context = latch.getContext();
  MDNode* request =
      times == 1 ? MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))
                 : MDNode::get(context, {MDString::get(context, "llvm.loop.unroll.count"),
                                         ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), times))});
  MDNode* loop = MDNode::getDistinct(context, {nullptr, request});
  loop->replaceOperandWith(0, loop);
  latch.setMetadata(LLVMContext::MD_loop, loop);
}

void absorb(ArrayRef<CallInst*> calls) {
  Function* callee = calls.front()->getCalledFunction();
  Function* caller = calls.front()->getFunction();
  // The caller takes the callee's place in the debug information, so that lines keep their scope.
  DISubprogram* scope = callee->getSubprogram();
  callee->setSubprogram(nullptr);
  for (CallInst* call : calls) {
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  }
  caller->setSubprogram(scope);
  callee->eraseFromParent();
}

}  // namespace tenon::compiler
