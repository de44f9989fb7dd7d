// From a flattened program to PTX: `generate` lists the steps.
#include "ptx/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "common/editing.hpp"
#include "common/passes.hpp"
#include "common/private_arrays.hpp"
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
  bool selected = false;
  constexpr double selections_per_access = 8;
  const auto gain_of = [](const Instruction& /*access*/, double selections) {
    return selections_per_access - selections;
  };
  for (Function& entry : module)
    selected = (!entry.isDeclaration() && select_from_private_arrays(entry, gain_of)) || selected;
  if (selected) run_passes(module, "function(adce)," + Twine(simplifying_passes), &machine);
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

void optimize(Module& module, const sdk::Source& source, TargetMachine& machine) {
  // The driver's assembler places local arrays last, so it merges accesses only by the alignment that they declare.
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == local_space &&
        module.getDataLayout().getTypeAllocSize(variable.getValueType()) % 16 == 0)
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
  }
  if (source.optimization > 1) unroll(module, machine);
  if (source.optimization > 0) run_passes(module, optimizing_passes, &machine);
}

/// Makes the optimized entry of a variant. What a group costs shows only in that, so a coarse one is a second attempt.
Coarsening make_variant(Program& program, const sdk::Signature& signature, const sdk::Source& source,
                        const sdk::Target& target, TargetMachine& machine) {
  const auto attempt = [&](const Coarsening& coarsening) -> Function& {
    make_entry(*program.module->getFunction(signature.symbol), signature, source, target, coarsening);
    optimize(*program.module, source, machine);
    return *program.module->getFunction(signature.symbol);
  };
  const bool is_free = source.optimization > 1 && !depends_on_its_block(*program.module->getFunction(signature.symbol));
  std::unique_ptr<Module> untouched = CloneModule(*program.module);
  Function& plain = attempt({});
  const Coarsening coarsening = is_free ? choose_coarsening(plain, signature, target) : Coarsening();
  if (coarsening.factor > 1) {
    program.module = std::move(untouched);
    attempt(coarsening);
  }
  if (is_free && mirror_own_slots(*program.module->getFunction(signature.symbol), target))
    run_passes(*program.module, "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)", &machine);
  return coarsening;
}

/// See tenon_compile_request::form.
std::string describe_blocks(const Coarsening& coarsening, const sdk::Target& target) {
  if (coarsening.factor == 1) return {};
  std::string line = TENON_PTX_BLOCKS;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t saved = axis == coarsening.axis ? coarsening.blocks * (coarsening.factor - 1) : 0;
    line += ' ' + std::to_string(sdk::divide_up(target.global[axis], target.local[axis]) - saved);
  }
  return line + '\n';
}

}  // namespace

std::string generate(Program& program, const sdk::Source& source, const sdk::Target& target) {
  program.module->setTargetTriple("nvptx64-nvidia-cuda");
  const auto machine =
      make_machine(program.module->getTargetTriple(), known_architecture(target.architecture), "+ptx78", 2);

  Coarsening coarsening;
  for (const sdk::Signature& signature : program.artifact.kernels) {
    if (!signature.refusal.empty() || (!target.kernel.empty() && signature.name != target.kernel)) continue;
    Function& kernel = target.kernel.empty() ? *program.module->getFunction(signature.symbol)
                                             : isolate(*program.module, signature.symbol);
    fix_arithmetic(kernel, true);
    use_hardware_math(kernel, source);
    mark_disjoint_memory(kernel, target.has(TENON_VARIANT_DISJOINT));
    if (target.has(TENON_VARIANT_DISJOINT)) mark_read_only_buffers(kernel);
    mark_first_loads(kernel);
    if (target.kernel.empty()) {
      make_entry(kernel, signature, source, target, {});
    } else {
      coarsening = make_variant(program, signature, source, target, *machine);
    }
  }
  Module& module = *program.module;
  if (target.kernel.empty()) optimize(module, source, *machine);
  if (source.optimization > 0) {
    for (Function& entry : module) {
      if (!entry.isDeclaration()) widen_narrow_integers(entry);
    }
    run_passes(module, "function(early-cse,instsimplify,bdce)");
  }
  if (move_constants_to_global_memory(module)) run_passes(module, "function(early-cse,infer-alignment),globaldce");
  for (Function& entry : module) {
    if (entry.isDeclaration()) continue;
    if (source.optimization > 1 && !target.kernel.empty()) hoist_loads(entry, coarsening);
    unmark_early_loads(entry);
    share_addresses(entry);
    keep_branches_of_idle_warps(entry);
    hide_constants_from_hardware_math(entry);
    retype_unaligned_bytes(entry);
  }
  keep_only_line_directives(module);
  return describe_blocks(coarsening, target) + emit_code(module, *machine);
}

}  // namespace tenon::compiler::ptx
