#include "frontend/clang.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

#include <tenon/sdk/error.hpp>

namespace tenon::compiler {
using namespace clang;

namespace {

/// NVIDIA's compilers only warn of these, and Clang makes right code in spite of them.
void tolerate_common_mistakes(DiagnosticsEngine& diagnostics) {
  for (const unsigned mistake :
       {diag::err_goto_into_protected_scope, diag::err_switch_into_protected_scope, diag::err_cuda_nonstatic_constdev,
        diag::err_pragma_loop_compatibility, diag::err_pragma_loop_precedes_nonloop}) {
    // An error cannot become a warning in one step.
    diagnostics.setSeverity(mistake, diag::Severity::Ignored, {});
    diagnostics.setSeverity(mistake, diag::Severity::Warning, {});
  }
}

}  // namespace

unsigned run_clang(FrontendAction& action, const std::vector<std::string>& options, llvm::MemoryBufferRef input,
                   const llvm::IntrusiveRefCntPtr<SourceFiles>& files, llvm::raw_string_ostream& log) {
  const auto arguments = llvm::to_vector(llvm::map_range(options, [](const auto& option) { return option.c_str(); }));
  auto* defaults = new DiagnosticOptions;
  DiagnosticsEngine diagnostics(new DiagnosticIDs, defaults, new TextDiagnosticPrinter(log, defaults));
  CompilerInstance clang;
  if (!CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments, diagnostics)) {
    throw sdk::Error(TENON_COMPILATION, "the compile options are wrong: " + log.str());
  }
  clang.getDiagnosticOpts().ShowPresumedLoc = true;
  clang.createDiagnostics(new TextDiagnosticPrinter(log, &clang.getDiagnosticOpts()));
  if (clang.getLangOpts().CUDA) tolerate_common_mistakes(clang.getDiagnostics());
  clang.setVerboseOutputStream(llvm::nulls());
  clang.createFileManager(files);
  auto& inputs = clang.getFrontendOpts().Inputs;
  inputs = {FrontendInputFile(input, inputs.front().getKind())};
  clang.ExecuteAction(action);
  return clang.getDiagnosticClient().getNumErrors();
}

}  // namespace tenon::compiler
