#include "common/deferred.hpp"

#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "common/editing.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

constexpr StringLiteral deferred_mark = "tenon.deferred";

}  // namespace

void defer_if_it_has_a_rare_path(Function& function) {
  const auto has_weights = [](const BasicBlock& block) { return hasBranchWeightMD(*block.getTerminator()); };
  if (!function.doesNotAccessMemory() || !function.hasLocalLinkage() || none_of(function, has_weights)) return;
  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(deferred_mark);
  function.setWillReturn();
  function.setNotConvergent();
  for (User* user : function.users()) {
    if (auto* call = dyn_cast<CallInst>(user)) call->removeFnAttr(Attribute::Convergent);
  }
}

bool is_deferred_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->hasFnAttr(deferred_mark);
}

bool inline_deferred(Function& caller, Deferred which) {
  bool found = false;
  for (std::vector<CallInst*> pending = collect<CallInst>(caller); !pending.empty();) {
    CallInst& call = *pending.back();
    pending.pop_back();
    if (!is_deferred_call(call) || (which != Deferred::all && !all_of(call.args(), IsaPred<Constant>))) continue;
    Function& callee = *call.getCalledFunction();
    InlineFunctionInfo info;
    InlineFunction(call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    for (CallBase* inner : info.InlinedCallSites) pending.push_back(cast<CallInst>(inner));
    if (callee.use_empty()) callee.eraseFromParent();
    found = true;
  }
  return found;
}

}  // namespace tenon::compiler
