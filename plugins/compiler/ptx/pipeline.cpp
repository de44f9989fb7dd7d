#include "ptx/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Operator.h>
#include <llvm/Target/TargetMachine.h>

#include "common/passes.hpp"
#include "ptx/architecture.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

/// Where the language allows a division 2.5 ulp, as OpenCL C does, `div.full` (2 ulp) is several times faster.
void relax_divisions(Function& function) {
  for (BinaryOperator* division : collect<BinaryOperator>(function)) {
    Type* type = division->getType();
    if (division->getOpcode() != Instruction::FDiv || !type->isFloatTy()) continue;
    if (cast<FPMathOperator>(division)->getFPAccuracy() < 2 || division->hasApproxFunc()) continue;
    IRBuilder<> builder(division);
    auto* code =
        InlineAsm::get(FunctionType::get(type, {type, type}, false), "div.full.f32 $0, $1, $2;", "=f,f,f", false);
    CallInst* call = builder.CreateCall(code, {division->getOperand(0), division->getOperand(1)});
    call->setDoesNotAccessMemory();
    replace(*division, call);
  }
}

/// The same for a square root, whose bound is 3 ulp.
void relax_roots(Function& function) {
  for (IntrinsicInst* root : collect<IntrinsicInst>(function)) {
    if (root->getIntrinsicID() != Intrinsic::sqrt || !root->getType()->isFloatTy()) continue;
    replace(*root, IRBuilder<>(root).CreateIntrinsic(Intrinsic::nvvm_sqrt_approx_f, {}, root->getArgOperand(0)));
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

  for (const sdk::Signature& kernel : program.artifact.kernels) {
    if (kernel.refusal.empty()) make_entry(*module.getFunction(kernel.symbol), kernel, source.max_registers);
  }
  run_passes(module, "default<O" + Twine(source.optimization) + ">", machine.get());
  move_constants_to_global_memory(module);
  const bool rounds_correctly = is_contained(source.extra_flags, "-cl-fp32-correctly-rounded-divide-sqrt");
  for (Function& function : module) {
    relax_divisions(function);
    if (!rounds_correctly) relax_roots(function);
  }
  keep_only_line_directives(module);
  return emit_code(module, *machine);
}

}  // namespace tenon::compiler::ptx
