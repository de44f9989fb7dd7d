// From a flattened kernel to a shared object: `Pipeline::run` lists the steps.
#include "host/pipeline.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Regex.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <format>

#include "common/deferred.hpp"
#include "common/editing.hpp"
#include "common/passes.hpp"
#include "host/lowering.hpp"
#include "host/profile.hpp"
#include "host/tiling.hpp"
#include "vectorizer/shapes.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

// Nothing here copies control flow, widens integers or moves arithmetic above a phi. Each would cost the vectorizer its
// uniform branches, its lanes or its strides.
constexpr const char* work_item_passes =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,correlated-propagation,"
    "loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-deletion,loop-unroll-full),"
    "sroa,gvn<no-pre>,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

constexpr const char* unrolling_passes =
    "function(loop-unroll<O2;no-partial;no-peeling;no-upperbound>,simplifycfg,sroa,early-cse<memssa>,instcombine<no-"
    "verify-fixpoint>,simplifycfg,adce)";

constexpr const char* merging_passes =
    "function(sroa,simplifycfg,gvn<no-pre>,instcombine<no-verify-fixpoint>,simplifycfg)";

constexpr const char* loop_form_passes = "function(dce,loop-simplify,lcssa)";

constexpr const char* inlining_passes = "function(instcombine<no-verify-fixpoint>,simplifycfg)";

/// How deep a nest of loops may be unrolled whole.
constexpr int unrolling_rounds = 4;

constexpr const char* tile_passes =
    "function(instsimplify,adce,early-cse,simplifycfg,jump-threading,instcombine<no-verify-fixpoint>,vector-combine,"
    "adce,simplifycfg)";

// SROA must not turn the choice of a spare address into a branch. GVN's search for earlier loads is slow in long code,
// so it is an option.
constexpr const char* group_passes =
    "function(sroa<preserve-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
    "loop(indvars,loop-deletion,loop-unroll-full),sroa<preserve-cfg>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "gvn<{}>,loop-mssa(licm),dse,instcombine<no-verify-fixpoint>,adce,simplifycfg),globaldce";

/// A work-item that runs by itself may have vectors of its own, or loops that can use them.
constexpr const char* own_vector_passes =
    "function(loop(indvars),loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer,vector-combine,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm))";

std::unique_ptr<TargetMachine> make_host_machine(const sdk::Target& target, unsigned optimization) {
  const std::string& architecture = target.architecture;
  const std::string triple = sys::getProcessTriple();
  const bool is_native = architecture == "native";
  if (!is_native && !make_machine(triple, "", "", 0)->getMCSubtargetInfo()->isCPUStringValid(architecture)) {
    throw sdk::Error(TENON_CONFIGURATION, "'" + architecture + "' is not a processor that LLVM knows for " + triple);
  }
  SubtargetFeatures features;
  if (is_native) {
    for (const auto& feature : sys::getHostCPUFeatures()) features.AddFeature(feature.first(), feature.second);
  }
  const std::string processor = is_native ? sys::getHostCPUName().str() : architecture;
  if (Triple(triple).isX86()) {
    // LLVM 19 swaps the operands of a masked comparison of halves, and keeps its predicate.
    features.AddFeature("avx512fp16", false);
    // With AVX-512, LLVM uses gathers even where single loads are quicker. They do make shorter code for a first
    // launch.
    if (target.local[0] != 0 &&
        !make_machine(triple, processor, "", 0)->getMCSubtargetInfo()->checkFeatures("+fast-gather"))
      features.AddFeature("prefer-no-gather");
  }
  return make_machine(triple, processor, features.getString(), optimization);
}

bool has_instruction(const TargetMachine& machine, const Function& function, ISD::NodeType operation) {
  return machine.getSubtargetImpl(function)->getTargetLowering()->isOperationLegal(operation, MVT::f32);
}

Module& retarget(Module& module, const TargetMachine& machine) {
  module.setTargetTriple(machine.getTargetTriple().str());
  module.setDataLayout(machine.createDataLayout());
  return module;
}

std::uint32_t cost_of(Function& item) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(item, back_edges);
  return back_edges.empty() ? item.getInstructionCount() : 0;
}

std::string make_shared_object(Module& module, TargetMachine& machine, Order order = Order::scheduled) {
  const std::string object = emit_code(module, machine, order);
  const auto file = cantFail(object::ObjectFile::createObjectFile({object, "kernel"}));
  return link_shared_object(object, any_of(file->symbols(), [](const object::SymbolRef& symbol) {
                              return (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0;
                            }));
}

class Pipeline {
 public:
  Pipeline(Program& program, const sdk::Signature& signature, const sdk::Source& source, const sdk::Target& target)
      : module_(*program.module),
        log_(program.artifact.log),
        source_(source),
        machine_(make_host_machine(target, source.optimization)),
        kernel_(isolate(retarget(module_, *machine_), signature.symbol)),
        launches_(kernel_, signature, target),
        optimizes_(source.optimization > 0),
        knows_its_memory_(!uses_foreign_pointers(kernel_)),
        code_{.is_checked = source.has(TENON_COMPILE_CHECKED)} {}

  std::string run() {
    lower_kernel();
    // LLVM would compute an index in the 64 bits that it ends up in, which halves the lanes of a vector.
    module_.setDataLayout(Regex("-n[0-9:]+").sub("-n8:16:32", module_.getDataLayoutStr()));
    simplify_work_item();
    const Form form = choose_form();
    retarget(module_, *machine_);
    make_tile(form);
    make_group_loop();
    return make_shared_object(module_, *machine_, form.order);
  }

 private:
  [[nodiscard]] Function& item() const { return *code_.function; }
  [[nodiscard]] TargetTransformInfo costs() const { return machine_->getTargetTransformInfo(item()); }
  [[nodiscard]] bool is_tiled() const {
    return launches_.lockstep || (optimizes_ && !code_.is_checked && !launches_.target.has(TENON_VARIANT_SCALAR));
  }
  [[nodiscard]] bool is_tuned() const { return is_tiled() && optimizes_ && !launches_.is_awaited(); }

  [[nodiscard]] bool has_small_objects() const {
    return launches_.target.has(TENON_VARIANT_SMALL) && knows_its_memory_;
  }

  void optimize(const Twine& passes) {
    if (optimizes_) run_passes(module_, passes, machine_.get());
  }

  void lower_kernel() {
    if (code_.is_checked) {
      check_bounds(kernel_, launches_.kernel);
      poll_in_loops(kernel_);
      if (launches_.lockstep) count_barriers(kernel_);
    }
    lower_failures(kernel_);
    if (!source_.has(TENON_COMPILE_DEBUG | TENON_COMPILE_LINE_INFO | TENON_COMPILE_CHECKED)) StripDebugInfo(module_);
    const bool fuses = has_instruction(*machine_, kernel_, ISD::FMA);
    for (Function& function : module_) fix_arithmetic(function, fuses);
    if (!has_instruction(*machine_, kernel_, ISD::FMAXNUM)) compare_running_extremes(kernel_);
    const bool is_disjoint = launches_.target.has(TENON_VARIANT_DISJOINT);
    mark_disjoint_memory(kernel_, is_disjoint);
    if (is_disjoint && knows_its_memory_) code_.tallies = mark_tallies(kernel_, launches_.kernel);
    code_.function = &make_work_item(kernel_, launches_);
  }

  void simplify_work_item() {
    optimize(work_item_passes);
    if (inline_deferred(item(), Deferred::with_constant_arguments)) optimize(work_item_passes);
    if (optimizes_ && recognize_float_updates(item())) optimize(work_item_passes);
    expand_block_copies(item());
    code_.cost = cost_of(item());
    code_.groups_may_wait = any_of(instructions(item()),
                                   [](const Instruction& access) { return access.isAtomic() || access.isVolatile(); });
    for (int round = 0; is_tuned() && round < unrolling_rounds && request_whole_unrolling(item()); ++round)
      optimize(unrolling_passes);
    if (is_tuned() && merge_stores(item(), has_small_objects())) optimize(merging_passes);
    if (inline_deferred(item())) optimize(inlining_passes);
    if (is_tuned()) code_.interior = split_off_interior(item(), launches_);
    if (code_.interior) optimize(work_item_passes);
  }

  /// Leaves the work-item ready for the vectorizer, with the axes of its tile chosen.
  void reshape_loops() {
    prepare_for_vectorizer(item(), *machine_);
    count_equal_loops(item(), shapes_in_group(item()));
    choose_axes(item(), launches_, costs());
    if (is_tuned() && keep_arrays_in_registers(item(), sample_shapes(item(), launches_))) {
      optimize(merging_passes);
      prepare_for_vectorizer(item(), *machine_);
    }
    if (is_tuned() && request_row_unrolling(item(), sample_shapes(item(), launches_))) {
      optimize(unrolling_passes);
      prepare_for_vectorizer(item(), *machine_);
    }
    if (is_tuned() && has_small_objects()) {
      share_addresses(item());
      optimize(loop_form_passes);
    }
    if (is_tuned()) mark_prefetches(item(), launches_);
    if (launches_.lockstep) yield_in_waiting_loops(item());
  }

  /// A tile of one where the work-item cannot be vectorized, with the reason in the log.
  Form choose_form() {
    if (!is_tiled()) return {};
    if (!launches_.lockstep && is_vector_code_already(item())) {
      // The built-in functions work element by element.
      optimize("function(slp-vectorizer,instcombine<no-verify-fixpoint>)");
      return {};
    }
    reshape_loops();
    const std::string obstacle = vectorizer_obstacle(item(), sample_shapes(item(), launches_));
    if (obstacle.empty()) {
      const std::vector<Form> forms = list_forms(item(), launches_, costs());
      code_.forms = forms.size();
      code_.transposes = !launches_.knows_local() && launches_.kernel.ungrouped() &&
                         closest_rows(item(), sample_shapes(item(), launches_)) != 0;
      return forms[launches_.target.form % forms.size()];
    }
    const std::string& name = launches_.kernel.name;
    if (launches_.lockstep)
      throw sdk::Error(TENON_UNSUPPORTED,
                       name + " needs its warps to run in lockstep, which this prevents:" + obstacle);
    log_ += name + ": note: runs slowly, unvectorized, because of" + obstacle + "\n";
    return {};
  }

  void make_tile(const Form& form) {
    code_.tile = form.tile;
    if (is_tuned() && form.tile.items() > 1 && store_while_leaving(item(), sample_shapes(item(), launches_)))
      optimize(loop_form_passes);
    plan_traffic(form.traffic);
    BasicBlock* uneven_loop = form.plan == Form::repacked
                                  ? find_loop_to_repack(item(), launches_, sample_shapes(item(), launches_))
                                  : nullptr;
    place_variables(form.plan);
    if (uneven_loop != nullptr) make_step(*uneven_loop);
    skip_padding(item(), launches_, code_.tile);
    if (code_.tile.items() == 1) {
      drop_local_atomicity(item());
      if (is_tuned()) optimize(own_vector_passes);
      return;
    }
    code_.moves_together = is_tuned() && !code_.is_checked && reaches_barriers_together(item());
    code_.function = &vectorized(item(), seeds_of(item(), launches_, code_.tile));
    optimize(tile_passes);
  }

  void plan_traffic(Form::Traffic traffic) {
    if (traffic == Form::plain) forget_prefetches(item());
    code_.streams = traffic == Form::streamed;
    if (!code_.streams) return;
    for (StoreInst* store : find_streamed_stores(item(), launches_, sample_shapes(item(), launches_))) {
      store->setMetadata(prefetch_mark, nullptr);
      store->setMetadata(stream_mark, MDNode::get(store->getContext(), {}));
    }
  }

  void place_variables(Form::Plan plan) {
    import_program_variables(item());
    launches_.bundled = plan == Form::bundled;
    if (launches_.bundled) launches_.axes = {0, 1, 2};
    const auto interleaved = launches_.bundled ? bundle_groups(item(), launches_, code_.tile) : std::nullopt;
    const Layout declared = place_local_variables(item());
    code_.declared_local_bytes = declared.size();
    code_.local_variables = interleaved.value_or(declared);
    code_.frame = place_private_variables(item(), code_.tile);
  }

  void make_step(BasicBlock& uneven_loop) {
    code_.queue = repack(uneven_loop, launches_, code_.local_variables);
    optimize(loop_form_passes);
    Function& step = *code_.queue.step;
    code_.queue.step = &vectorized(step, {.along_x = {{step.getArg(Queue::index), countr_zero(code_.tile.width())}}});
  }

  Function& vectorized(Function& function, const Seeds& seeds) const {
    return vectorize(function, seeds, {costs(), code_.tile, has_small_objects(), !launches_.is_awaited()});
  }

  void make_group_loop() {
    split_at_barriers(code_, launches_, costs());
    code_.function = &export_group_loop(code_, launches_);
    optimize(std::format(group_passes, launches_.is_awaited() ? "no-memdep;no-pre" : "memdep"));
    if (code_.is_tiny()) optimize(unrolling_passes);
    if (optimizes_) for_each(module_, skip_idle_atomics);
    guard_rotations_by_zero(item());
    if (optimizes_) widen_masks(item(), code_.tile, costs());
  }

  Module& module_;
  std::string& log_;
  const sdk::Source& source_;
  const std::unique_ptr<TargetMachine> machine_;
  Function& kernel_;  ///< Until it is wrapped.
  Launches launches_;
  const bool optimizes_;
  const bool knows_its_memory_;
  TileCode code_;
};

}  // namespace

std::string generate_variables(Program& program, const sdk::Target& target) {
  const auto module = extract_program_variables(*program.module);
  if (!module) return "";
  const auto machine = make_host_machine(target, 0);
  retarget(*module, *machine);
  return make_shared_object(*module, *machine);
}

std::string generate(Program& program, const sdk::Signature& signature, const sdk::Source& source,
                     const sdk::Target& target) {
  return Pipeline(program, signature, source, target).run();
}

}  // namespace tenon::compiler::host
