#include "common/refusals.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

#include "common/deferred.hpp"
#include "common/places.hpp"
#include "common/primitives.hpp"
#include "common/program.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// Whether the target's own library has it.
bool is_library_function(StringRef name, tenon_target target) {
  return is_contained({"printf", "malloc", "free"}, name) ||
         (target == TENON_TARGET_HOST && is_contained({"j0", "j1", "jn", "y0", "y1", "yn"}, name));
}

std::string unsupported_call(const CallInst& call, tenon_target target) {
  if (call.isInlineAsm()) return target == TENON_TARGET_PTX ? "" : "inline PTX runs only on CUDA devices";
  const Function* callee = call.getCalledFunction();
  if (is_deferred_call(call)) return "";
  if (callee == nullptr) return "calls through a function pointer are not supported";
  if (const Attribute refusal = callee->getFnAttribute("dontcall-error"); refusal.isValid())
    return refusal.getValueAsString().str();
  const std::string name = "'" + demangle(callee->getName()) + "'";
  if (!callee->isDeclaration()) return name + " is recursive, which is not supported";
  if (callee->isTargetIntrinsic() && target != TENON_TARGET_PTX) return name + " runs only on CUDA devices";
  if (callee->isIntrinsic() || is_primitive(*callee) || is_library_function(callee->getName(), target)) return "";
  return name + " is called, but neither the source nor this device defines it";
}

std::string unsupported_construct(const Instruction& instruction, tenon_target target) {
  if (const Value* address = getLoadStorePointerOperand(&instruction)) {
    const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(address, 0));
    if (variable != nullptr && variable->isDeclaration() && variable->getAddressSpace() != local_space) {
      return "'" + demangle(variable->getName()) + "' is used, but the source does not define it";
    }
  }
  if (const auto* array = dyn_cast<AllocaInst>(&instruction); array != nullptr && !array->isStaticAlloca())
    return "arrays whose size is not a constant are not supported";
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr ? unsupported_call(*call, target) : "";
}

}  // namespace

std::string find_refusal(Function& kernel, tenon_target target) {
  for (const Instruction& instruction : instructions(kernel)) {
    const std::string construct = unsupported_construct(instruction, target);
    if (!construct.empty()) return place_of(instruction) + ": error: " + construct;
  }
  return "";
}

}  // namespace tenon::compiler
