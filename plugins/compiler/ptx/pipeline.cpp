// From a flattened program to PTX: `generate` lists the steps.
#include "ptx/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "common/passes.hpp"
#include "common/variants.hpp"
#include "ptx/architecture.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

// Enough for loops to show how often they run.
constexpr const char* simplifying_passes =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,correlated-propagation,"
    "loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,loop(indvars))";

// LLVM's standard pipeline, less its work on calls and on vectors, which splits a GPU's wide loads.
constexpr const char* optimizing_passes =
    "globalopt,function(sroa,early-cse<memssa>,speculative-execution,jump-threading,correlated-propagation,simplifycfg,"
    "instcombine<no-verify-fixpoint>,aggressive-instcombine,reassociate,constraint-elimination,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,loop-rotate,licm,simple-loop-unswitch<nontrivial>),simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion,loop-unroll-full),sroa,mldst-motion,gvn,sccp,bdce,"
    "instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,adce,memcpyopt,dse,loop-mssa(licm),"
    "simplifycfg<hoist-common-insts;sink-common-insts>,loop-unroll<O3>,sroa,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),infer-alignment,div-rem-pairs,simplifycfg),"
    "cgscc(function-attrs),globaldce";

void unroll(Module& module, TargetMachine& machine) {
  constexpr int deepest_nest = 4;
  run_passes(module, simplifying_passes, &machine);
  for (int round = 0; round < deepest_nest; ++round) {
    bool requested = false;
    for (Function& entry : module) requested = (!entry.isDeclaration() && request_full_unrolling(entry)) || requested;
    if (!requested) break;
    run_passes(module, "function(loop(loop-unroll-full))," + Twine(simplifying_passes), &machine);
  }
  for (Function& entry : module) {
    if (!entry.isDeclaration()) request_partial_unrolling(entry);
  }
}

/// LLVM 19 loads sixteen bytes with one instruction, however they are aligned.
void retype_unaligned_bytes(Function& entry) {
  for (LoadInst* load : collect<LoadInst>(entry)) {
    IRBuilder<> builder(load);
    if (load->getType() != FixedVectorType::get(builder.getInt8Ty(), 16) || load->getAlign() >= 16) continue;
    Value* words = builder.CreateAlignedLoad(FixedVectorType::get(builder.getInt32Ty(), 4), load->getPointerOperand(),
                                             load->getAlign(), load->isVolatile());
    replace(*load, builder.CreateBitCast(words, load->getType()));
  }
}

/// The driver refuses to optimize PTX that holds DWARF sections, so line information goes in directives alone.
void keep_only_line_directives(Module& module) {
  stripNonLineTableDebugInfo(module);
  NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  if (units == nullptr) return;
  for (MDNode* node : units->operands()) {
    const auto* unit = cast<DICompileUnit>(node);
    auto* plain = DICompileUnit::getDistinct(module.getContext(), unit->getSourceLanguage(), unit->getFile(),
                                             unit->getProducer(), true, "", 0, "", DICompileUnit::DebugDirectivesOnly,
                                             nullptr, nullptr, nullptr, nullptr, nullptr, 0, false, false,
                                             DICompileUnit::DebugNameTableKind::None, false, "", "");
    DebugInfoFinder finder;
    finder.processModule(module);
    for (DISubprogram* subprogram : finder.subprograms()) subprogram->replaceUnit(plain);
    units->setOperand(0, plain);
  }
}

}  // namespace

std::string generate(Program& program, const sdk::Source& source, const sdk::Target& target) {
  Module& module = *program.module;
  module.setTargetTriple("nvptx64-nvidia-cuda");
  const auto machine = make_machine(module.getTargetTriple(), known_architecture(target.architecture), "+ptx78", 2);

  for (const sdk::Signature& signature : program.artifact.kernels) {
    if (!signature.refusal.empty() || (!target.kernel.empty() && signature.name != target.kernel)) continue;
    Function& kernel =
        target.kernel.empty() ? *module.getFunction(signature.symbol) : isolate(module, signature.symbol);
    fix_arithmetic(kernel, true);
    use_hardware_math(kernel, source);
    mark_disjoint_memory(kernel, target.has(TENON_VARIANT_DISJOINT));
    if (target.has(TENON_VARIANT_DISJOINT)) mark_read_only_buffers(kernel);
    make_entry(kernel, signature, source, target);
  }
  // The driver's assembler places local arrays last, so it merges accesses only by the alignment that they declare.
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == local_space &&
        module.getDataLayout().getTypeAllocSize(variable.getValueType()) % 16 == 0)
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
  }
  if (source.optimization > 1) unroll(module, *machine);
  if (source.optimization > 0) run_passes(module, optimizing_passes, machine.get());
  if (source.optimization > 0) {
    for (Function& entry : module) {
      if (!entry.isDeclaration()) widen_narrow_integers(entry);
    }
    run_passes(module, "function(early-cse,instsimplify,bdce)");
  }
  if (move_constants_to_global_memory(module)) run_passes(module, "function(early-cse)");
  for (Function& entry : module) {
    if (entry.isDeclaration()) continue;
    unmark_early_loads(entry);
    share_addresses(entry);
    keep_branches_of_idle_warps(entry);
    hide_constants_from_hardware_math(entry);
    retype_unaligned_bytes(entry);
  }
  keep_only_line_directives(module);
  return emit_code(module, *machine);
}

}  // namespace tenon::compiler::ptx
