// A failed assertion or a trap ends the launch with an error, and the process lives on.
//
//   __tenon_fail(%reason);  unreachable   =>   status->fail("k.cu:7: work-item (%lu, %lu, %lu) %s", ..., %reason);
//   return
#include "host/failures.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cstddef>

#include "common/places.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

Value* load_status_field(IRBuilder<>& builder, Value* status, Type* type, std::size_t offset) {
  return builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), status, offset));
}

void report_failure(IRBuilder<>& builder, Value* status, const std::string& format, ArrayRef<Value*> arguments) {
  Type* pointer = builder.getPtrTy();
  SmallVector<Value*> all{status, builder.CreateGlobalString(format)};
  append_range(all, arguments);
  builder
      .CreateCall(FunctionType::get(builder.getVoidTy(), {pointer, pointer}, true),
                  load_status_field(builder, status, pointer, offsetof(tenon_host_status, fail)), all)
      ->addFnAttr(Attribute::Cold);
}

Value* status_in_kernel(IRBuilder<>& builder) {
  return builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(status_name, builder.getPtrTy()));
}

Value* should_stop(IRBuilder<>& builder, Value* status) {
  Type* pointer = builder.getPtrTy();
  CallInst* call =
      builder.CreateCall(FunctionType::get(builder.getInt32Ty(), {pointer}, false),
                         load_status_field(builder, status, pointer, offsetof(tenon_host_status, should_stop)), status);
  // The kernel's memory stays in registers across it. has_failed sees what it does.
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  return builder.CreateIsNotNull(call);
}

Value* has_failed(IRBuilder<>& builder, Value* status) {
  auto* failed =
      cast<LoadInst>(load_status_field(builder, status, builder.getInt32Ty(), offsetof(tenon_host_status, failed)));
  failed->setVolatile(true);
  return builder.CreateIsNotNull(failed);
}

void fail_work_item(IRBuilder<>& builder, Value* place, const std::string& format, ArrayRef<Value*> arguments) {
  SmallVector<Value*> all{place};
  for (unsigned axis = 0; axis < 3; ++axis) all.push_back(ask_grid(builder, GridQuery::global_id, axis));
  append_range(all, arguments);
  report_failure(builder, status_in_kernel(builder), "%s: work-item (%lu, %lu, %lu) " + format, all);
  builder.CreateRetVoid();
}

void lower_failures(Function& kernel) {
  const auto fails = [](const Instruction& instruction) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    return is_call_to(instruction, "__tenon_fail") ||
           (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::trap);
  };
  for (BasicBlock& block : kernel) {
    const auto call = find_if(block, fails);
    if (call == block.end()) continue;
    changeToUnreachable(call->getNextNode());
    block.getTerminator()->eraseFromParent();
    IRBuilder<> builder(&block);
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    fail_work_item(builder, builder.CreateGlobalString(place_of(*call)), "%s",
                   isa<IntrinsicInst>(*call) ? builder.CreateGlobalString("trapped") : call->getOperand(0));
    call->eraseFromParent();
  }
}

}  // namespace tenon::compiler::host
