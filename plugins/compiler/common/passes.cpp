#include "common/passes.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <tenon/sdk/error.hpp>

namespace tenon::compiler {
using namespace llvm;

namespace {

/// Keeps errors, which by default end the process, and drops remarks such as "loop not unrolled".
struct ErrorCollector : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo& info) override {
    if (info.getSeverity() != DS_Error) return true;
    raw_string_ostream stream(errors);
    DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    stream << '\n';
    return true;
  }

  std::string errors;
};

void dump(const char* extension, function_ref<void(raw_ostream&)> write) {
  static const char* const folder = secure_getenv("TENON_COMPILER_DUMP");
  static unsigned count = 0;
  if (folder == nullptr) return;
  std::error_code problem;
  raw_fd_ostream file(formatv("{0}/{1}-{2,0+3}{3}", folder, getpid(), count++, extension).str(), problem);
  if (problem) throw sdk::Error(TENON_CONFIGURATION, "TENON_COMPILER_DUMP: " + problem.message());
  write(file);
}

/// LLD resets LLVM's options at each link.
void set_code_generator_options(Order order) {
  // The instruction scheduler's time grows with the square of the memory accesses that it keeps apart. A second
  // run, after register allocation, gains nothing on a processor that reorders instructions.
  const std::array options{"tenon-compiler", "-dag-maps-huge-region=128", "-post-RA-scheduler=false",
                           "-enable-post-misched=false",
                           order == Order::kept ? "-enable-misched=false" : "-enable-misched=true"};
  cl::ResetAllOptionOccurrences();
  cl::ParseCommandLineOptions(options.size(), options.data());
}

void run_checked(Module& module, const Twine& step, function_ref<void()> work) {
  dump(".ll", [&](raw_ostream& file) { file << "; before " << step << "\n" << module; });
  std::string problems;
  if (raw_string_ostream stream(problems); verifyModule(module, &stream)) {
    throw sdk::Error(TENON_INTERNAL, "the compiler made invalid code; please report this kernel: " + problems);
  }
  auto collector = std::make_unique<ErrorCollector>();
  const std::string& errors = collector->errors;
  module.getContext().setDiagnosticHandler(std::move(collector));
  work();
  if (!errors.empty()) throw sdk::Error(TENON_COMPILATION, errors);
}

}  // namespace

void run_passes(Module& module, const Twine& pipeline, TargetMachine* machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  PassBuilder builder(machine, tuning);
  // A kernel's function named like one of the C library's is not that function.
  TargetLibraryInfoImpl library{Triple(module.getTargetTriple())};
  library.disableAllFunctions();
  functions.registerPass([&] { return TargetLibraryAnalysis(library); });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager& passes, auto) {
    if (name != "scalarize") return false;
    passes.addPass(ScalarizerPass({.ScalarizeLoadStore = true}));
    return true;
  });

  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline.str())) {
    throw sdk::Error(TENON_INTERNAL, toString(std::move(error)));
  }
  run_checked(module, pipeline, [&] { passes.run(module, modules); });
}

std::unique_ptr<TargetMachine> make_machine(const std::string& triple, StringRef processor, StringRef features,
                                            unsigned optimization) {
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) throw sdk::Error(TENON_UNSUPPORTED, problem);
  const CodeGenOptLevel level = optimization == 0 ? CodeGenOptLevel::None : CodeGenOptLevel::Default;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, processor, features, TargetOptions(), Reloc::PIC_, std::nullopt, level));
}

std::string emit_code(Module& module, TargetMachine& machine, Order order) {
  set_code_generator_options(order);
  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  const bool is_text = machine.getTargetTriple().isNVPTX();
  machine.addPassesToEmitFile(passes, stream, nullptr,
                              is_text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile);
  run_checked(module, "code generation", [&] { passes.run(module); });
  dump(is_text ? ".ptx" : ".o", [&](raw_ostream& file) { file << code; });
  return std::string(code);
}

}  // namespace tenon::compiler
