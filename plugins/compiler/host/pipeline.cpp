// From a flattened kernel to a shared object: `generate` lists the steps.
#include "host/pipeline.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include "common/passes.hpp"
#include "host/lowering.hpp"
#include "vectorizer/shapes.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

// Nothing here copies control flow or widens integers: either would cost the vectorizer its uniform branches or lanes.
constexpr const char* work_item_passes =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,correlated-propagation,"
    "loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-deletion,loop-unroll-full),"
    "sroa,gvn,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

constexpr const char* unrolling_passes =
    "function(loop-unroll<O2;no-partial;no-peeling;no-upperbound>,simplifycfg,sroa,early-cse<memssa>,instcombine<no-"
    "verify-fixpoint>,simplifycfg,adce)";

/// How deep a nest of loops may be unrolled whole.
constexpr int unrolling_rounds = 4;

constexpr const char* tile_passes =
    "function(instsimplify,adce,early-cse,simplifycfg,jump-threading,instcombine<no-verify-fixpoint>,vector-combine,"
    "adce,simplifycfg)";

constexpr const char* group_passes =
    "function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
    "loop(indvars,loop-deletion,loop-unroll-full),sroa,instcombine<no-verify-fixpoint>,simplifycfg,gvn,"
    "loop-mssa(licm),dse,instcombine<no-verify-fixpoint>,adce,simplifycfg),globaldce";

std::unique_ptr<TargetMachine> make_host_machine(const std::string& architecture, unsigned optimization) {
  const std::string triple = sys::getProcessTriple();
  if (architecture != "native") {
    if (!make_machine(triple, "", "", 0)->getMCSubtargetInfo()->isCPUStringValid(architecture)) {
      throw sdk::Error(TENON_CONFIGURATION, "'" + architecture + "' is not a processor that LLVM knows for " + triple);
    }
    return make_machine(triple, architecture, "", optimization);
  }
  SubtargetFeatures features;
  for (const auto& feature : sys::getHostCPUFeatures()) features.AddFeature(feature.first(), feature.second);
  return make_machine(triple, sys::getHostCPUName(), features.getString(), optimization);
}

bool has_fused_multiply_add(const TargetMachine& machine, const Function& function) {
  return machine.getSubtargetImpl(function)->getTargetLowering()->isOperationLegal(ISD::FMA, MVT::f32);
}

void retarget(Module& module, const TargetMachine& machine) {
  module.setTargetTriple(machine.getTargetTriple().str());
  module.setDataLayout(machine.createDataLayout());
}

std::uint32_t cost_of(Function& item) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(item, back_edges);
  return back_edges.empty() ? item.getInstructionCount() : 0;
}

std::string make_shared_object(Module& module, TargetMachine& machine) {
  const std::string object = emit_code(module, machine);
  const auto file = cantFail(object::ObjectFile::createObjectFile({object, "kernel"}));
  return link_shared_object(object, any_of(file->symbols(), [](const object::SymbolRef& symbol) {
                              return (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0;
                            }));
}

/// Leaves the work-item ready for the vectorizer, with the axes of its tile chosen.
void reshape_loops(Function& item, Launches& launches, TargetMachine& machine) {
  const bool is_tuned = launches.knows_local() && machine.getOptLevel() != CodeGenOptLevel::None;
  for (int round = 0; is_tuned && round < unrolling_rounds && request_whole_unrolling(item); ++round) {
    run_passes(*item.getParent(), unrolling_passes, &machine);
  }
  prepare_for_vectorizer(item, machine);
  count_equal_loops(item, shapes_in_group(item));
  choose_axes(item, launches, machine.getTargetTransformInfo(item));
  if (!is_tuned) return;
  const Tile sample{.lanes = 4, .rows = 2};
  if (request_row_unrolling(item, Shapes(item, seeds_of(item, launches, sample), sample))) {
    run_passes(*item.getParent(), unrolling_passes, &machine);
    prepare_for_vectorizer(item, machine);
  }
  mark_prefetches(item, launches);
}

/// A tile of one where the work-item cannot be vectorized, with the reason in the log.
Tile prepare_tile(Function& item, Launches& launches, TargetMachine& machine, std::string& log) {
  if (!launches.lockstep && is_vector_code_already(item)) {
    // The built-in functions work element by element.
    run_passes(*item.getParent(), "function(slp-vectorizer,instcombine<no-verify-fixpoint>)", &machine);
    return {};
  }
  reshape_loops(item, launches, machine);
  if (launches.lockstep) yield_in_waiting_loops(item);
  const std::string obstacle = vectorizer_obstacle(item, seeds_of(item, launches, {.lanes = 4, .rows = 2}));
  if (obstacle.empty()) return choose_tile(item, launches, machine.getTargetTransformInfo(item));
  if (launches.lockstep) {
    throw sdk::Error(TENON_UNSUPPORTED,
                     launches.kernel.name + " needs its warps to run in lockstep, which this prevents:" + obstacle);
  }
  log += launches.kernel.name + ": note: runs slowly, unvectorized, because of" + obstacle + "\n";
  return {};
}

}  // namespace

std::string generate_variables(Program& program, const sdk::Target& target) {
  const auto module = extract_program_variables(*program.module);
  if (!module) return "";
  const auto machine = make_host_machine(target.architecture, 0);
  retarget(*module, *machine);
  return make_shared_object(*module, *machine);
}

std::string generate(Program& program, const sdk::Signature& signature, const sdk::Source& source,
                     const sdk::Target& target) {
  Module& module = *program.module;
  const bool optimizes = source.optimization > 0;
  const auto machine = make_host_machine(target.architecture, source.optimization);
  const auto optimize = [&](const char* passes) {
    if (optimizes) run_passes(module, passes, machine.get());
  };
  const bool is_checked = source.has(TENON_COMPILE_CHECKED);

  retarget(module, *machine);
  Function& kernel = isolate(module, signature.symbol);
  Launches launches(kernel, signature, target);
  const bool knows_its_memory = !uses_foreign_pointers(kernel);
  const bool small_objects = target.has(TENON_VARIANT_SMALL) && knows_its_memory;
  if (is_checked) {
    check_bounds(kernel, signature);
    poll_in_loops(kernel);
    if (launches.lockstep) count_barriers(kernel);
  }
  lower_failures(kernel);
  if (!source.has(TENON_COMPILE_DEBUG | TENON_COMPILE_LINE_INFO | TENON_COMPILE_CHECKED)) StripDebugInfo(module);
  fix_arithmetic(kernel, has_fused_multiply_add(*machine, kernel));
  mark_disjoint_memory(kernel, target.has(TENON_VARIANT_DISJOINT));

  std::vector<Tally> tallies;
  if (target.has(TENON_VARIANT_DISJOINT) && knows_its_memory) tallies = mark_tallies(kernel, signature);

  TileCode code{.function = &make_work_item(kernel, launches), .is_checked = is_checked};
  optimize(work_item_passes);
  expand_block_copies(*code.function);
  code.cost = cost_of(*code.function);
  code.groups_may_wait = any_of(instructions(*code.function),
                                [](const Instruction& access) { return access.isAtomic() || access.isVolatile(); });
  if (launches.lockstep || (optimizes && !is_checked && !target.has(TENON_VARIANT_SCALAR))) {
    code.tile = prepare_tile(*code.function, launches, *machine, program.artifact.log);
  }

  import_program_variables(*code.function);
  code.local_variables = place_local_variables(*code.function);
  code.frame = place_private_variables(*code.function, code.tile);
  skip_padding(*code.function, launches, code.tile);
  if (code.tile.items() > 1) {
    code.moves_together =
        optimizes && !is_checked && launches.knows_local() && reaches_barriers_together(*code.function);
    const TargetTransformInfo costs = machine->getTargetTransformInfo(*code.function);
    code.function = &vectorize(*code.function, seeds_of(*code.function, launches, code.tile),
                               {costs, code.tile, small_objects, launches.knows_local()});
    optimize(tile_passes);
  }
  split_at_barriers(code, launches);
  Function& run = export_group_loop(code, launches);
  for (const Tally& tally : tallies) keep_tally(run, tally, signature);
  optimize(group_passes);
  if (optimizes) widen_masks(run, code.tile, machine->getTargetTransformInfo(run));

  return make_shared_object(module, *machine);
}

}  // namespace tenon::compiler::host
