#include "common/flatten.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/ReplaceConstant.h>

#include "common/calls.hpp"
#include "common/deferred.hpp"
#include "common/editing.hpp"
#include "common/grid_variables.hpp"
#include "common/passes.hpp"
#include "common/primitives.hpp"
#include "common/printf.hpp"
#include "common/refusals.hpp"
#include "common/scalar_variables.hpp"
#include "common/split_warps.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// Leaves only the attributes that are true on every target.
void make_inlinable(Function& function, bool is_kernel) {
  function.setCallingConv(CallingConv::C);
  for (const char* name : {"target-cpu", "target-features", "frame-pointer"}) function.removeFnAttr(name);
  if (function.isDeclaration()) return;
  function.setLinkage(is_kernel ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
  function.setComdat(nullptr);
  function.removeFnAttr(Attribute::NoInline);
  function.removeFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(Attribute::AlwaysInline);
  for (CallInst* call : collect<CallInst>(function)) {
    call->setCallingConv(CallingConv::C);
    call->removeFnAttr(Attribute::NoInline);
  }
}

/// LLVM takes a barrier to leave `restrict` memory alone, although other work-items write it there.
void forget_restrict(Module& module) {
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  }
}

/// LLVM never splits a volatile access, and only scalars vectorize across work-items.
void split_volatile_vectors(Function& function) {
  for (Instruction* access : collect(function)) {
    if (!isa<LoadInst, StoreInst>(access) || !access->isVolatile()) continue;
    auto* vector = dyn_cast<FixedVectorType>(getLoadStoreType(access));
    if (vector == nullptr) continue;
    IRBuilder<> builder(access);
    Type* element = vector->getElementType();
    const Align alignment = commonAlignment(getLoadStoreAlignment(access), element->getScalarSizeInBits() / 8);
    Value* loaded = PoisonValue::get(vector);
    for (std::uint64_t index = 0; index < vector->getNumElements(); ++index) {
      Value* address = builder.CreateConstInBoundsGEP1_64(element, getLoadStorePointerOperand(access), index);
      if (isa<LoadInst>(access)) {
        loaded =
            builder.CreateInsertElement(loaded, builder.CreateAlignedLoad(element, address, alignment, true), index);
      } else {
        builder.CreateAlignedStore(builder.CreateExtractElement(access->getOperand(0), index), address, alignment,
                                   true);
      }
    }
    if (isa<LoadInst>(access)) access->replaceAllUsesWith(loaded);
    access->eraseFromParent();
  }
}

/// Empty assembly only holds back the optimizer, so it needs no GPU. Each operand that it "changes" stays as it was.
void remove_empty_assembly(Function& kernel) {
  for (CallInst* call : collect<CallInst>(kernel)) {
    const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    if (assembly == nullptr || !StringRef(assembly->getAsmString()).trim().empty()) continue;
    IRBuilder<> builder(call);
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    Type* type = call->getType();
    if (!type->isVoidTy()) {
      const InlineAsm::ConstraintInfoVector operands = assembly->ParseConstraints();
      const auto has_argument = std::mem_fn(&InlineAsm::ConstraintInfo::hasArg);
      Value* result = Constant::getNullValue(type);
      unsigned field = 0;
      for (const InlineAsm::ConstraintInfo& operand : operands) {
        if (operand.Type != InlineAsm::isOutput || operand.isIndirect) continue;
        if (operand.hasMatchingInput()) {
          Value* input =
              call->getArgOperand(count_if(ArrayRef(operands).take_front(operand.MatchingInput), has_argument));
          result = type->isStructTy() ? builder.CreateInsertValue(result, input, field) : input;
        }
        ++field;
      }
      call->replaceAllUsesWith(result);
    }
    call->eraseFromParent();
  }
}

/// All `extern __shared__` arrays of no size are the same memory, but LLVM takes two variables to be apart. One that
/// has a size is an ordinary variable, as it is for NVIDIA's compilers.
void merge_dynamic_shared_arrays(Module& module) {
  GlobalVariable* first = nullptr;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() || variable.getAddressSpace() != local_space) continue;
    if (module.getDataLayout().getTypeAllocSize(variable.getValueType()) != 0) {
      variable.setInitializer(UndefValue::get(variable.getValueType()));
    } else if (first == nullptr) {
      first = &variable;
    } else {
      variable.replaceAllUsesWith(first);
    }
  }
}

/// Only what a kernel's own code reaches stays alive, and the variables that the host may ask for.
void internalize_variables(Module& module) {
  for (const char* name : {"llvm.used", "llvm.compiler.used", "__clang_gpu_used_external"}) {
    if (GlobalVariable* list = module.getNamedGlobal(name)) list->eraseFromParent();
  }
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration()) continue;
    variable.setLinkage(is_program_variable(variable) ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    variable.setComdat(nullptr);
  }
}

/// PTX has only ASCII names.
std::string in_ascii(StringRef name) {
  std::string spelled;
  for (const char letter : name)
    spelled += isASCII(letter) ? std::string(1, letter) : "$" + toHex(StringRef(&letter, 1));
  return spelled;
}

void rename_for_ptx(Program& program) {
  for (GlobalValue& value : program.module->global_values()) value.setName(in_ascii(value.getName()));
  for (sdk::Signature& kernel : program.artifact.kernels) kernel.symbol = in_ascii(kernel.symbol);
}

bool has_calls_left(Function& function) {
  return any_of(collect<CallInst>(function),
                [](const CallInst* call) { return is_indirect_call(*call) || calls_a_definition(*call); });
}

bool observes_groups(Function& kernel) {
  const auto is_local = [](const Value* value) {
    return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == local_space;
  };
  return any_of(instructions(kernel), [&](const Instruction& instruction) {
    if (const auto query = grid_query(instruction)) return reveals_groups(*query);
    const auto* call = dyn_cast<CallInst>(&instruction);
    // Inline PTX can read the thread's registers.
    return (call != nullptr && (call->isInlineAsm() || is_call_to(*call, barrier_name))) ||
           needs_lockstep(instruction) || any_of(instruction.operand_values(), is_local);
  });
}

}  // namespace

void flatten(Program& program, const sdk::Source& source, tenon_target target) {
  Module& module = *program.module;
  StringSet<> symbols;
  for (const sdk::Signature& kernel : program.artifact.kernels) symbols.insert(kernel.symbol);
  for (const char* name : {"nvvm.annotations", "llvm.ident", "opencl.ocl.version"}) {
    if (NamedMDNode* node = module.getNamedMetadata(name)) node->eraseFromParent();
  }
  for (Function& function : module) make_inlinable(function, symbols.contains(function.getName()));
  if (target == TENON_TARGET_HOST) for_each(module, split_volatile_vectors);
  merge_dynamic_shared_arrays(module);
  make_grid_variables_generic(module);
  internalize_variables(module);
  if (target == TENON_TARGET_HOST || module.getFunction(barrier_name) != nullptr) forget_restrict(module);

  // An optimization may delete an access that is out of bounds before checked mode has seen it.
  const bool keeps_accesses = source.optimization == 0 || source.has(TENON_COMPILE_CHECKED);
  if (!keeps_accesses) for_each(module, clarify_scalar_variables);
  const char* inlining = keeps_accesses ? "always-inline,globaldce,function(mem2reg,sccp,simplifycfg,dce)"
                                        : "globaldce,function(sroa,early-cse,simplifycfg),always-inline,globaldce,"
                                          "function(sroa,early-cse,simplifycfg)";
  if (target == TENON_TARGET_HOST && source.optimization > 0) for_each(module, defer_if_it_has_a_rare_path);
  run_passes(module, inlining);
  if (source.language == TENON_LANGUAGE_CUDA && any_of(module, has_calls_left)) {
    resolve_indirect_calls(module);
    run_passes(module, inlining);
    for (const auto& symbol : symbols.keys()) {
      if (Function* kernel = module.getFunction(symbol)) remove_recursion(*kernel);
    }
    run_passes(module, inlining);
  }

  // The guard of split warps knows only two-way branches.
  if (module.getFunction(meeting_name) != nullptr) run_passes(module, "function(lower-switch)");
  SmallVector<Constant*> variables(make_pointer_range(module.globals()));
  convertUsersOfConstantsToInstructions(variables);
  for (sdk::Signature& kernel : program.artifact.kernels) {
    if (kernel.symbol.empty()) continue;
    Function& function = *module.getFunction(kernel.symbol);
    function.removeFnAttr(Attribute::AlwaysInline);
    if (source.language == TENON_LANGUAGE_CUDA) lower_grid_variables(function);
    guard_split_warps(function);
    if (target == TENON_TARGET_HOST) remove_empty_assembly(function);
    if (kernel.refusal.empty()) kernel.refusal = find_refusal(function, target);
    if (!observes_groups(function) && kernel.required_local[0] == 0) kernel.flags |= TENON_KERNEL_UNGROUPED;
    if (!kernel.refusal.empty()) function.setLinkage(GlobalValue::InternalLinkage);
  }
  run_passes(module, "globaldce");
  lower_printf(module, target);
  if (target == TENON_TARGET_PTX) rename_for_ptx(program);
  // Host code names lines when it fails.
  if (target == TENON_TARGET_PTX && !source.has(TENON_COMPILE_DEBUG | TENON_COMPILE_LINE_INFO)) StripDebugInfo(module);
}

}  // namespace tenon::compiler
