#include "frontend/frontend.hpp"

#include <clang/AST/Attr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

#include "frontend/files.hpp"
#include "frontend/options.hpp"
#include "frontend/signature.hpp"

namespace tenon::compiler {
using namespace clang;

namespace {

class EmitProgram : public ASTFrontendAction {
 public:
  EmitProgram(llvm::LLVMContext& context, Program& program) : context_(context), program_(program) {}

 private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& clang, StringRef file) override {
    generator_ =
        CreateLLVMCodeGen(clang.getDiagnostics(), file, &clang.getVirtualFileSystem(), clang.getHeaderSearchOpts(),
                          clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context_);
    return std::unique_ptr<ASTConsumer>(generator_);
  }

  void EndSourceFileAction() override {
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred()) return;
    for (const llvm::Function& function : *generator_->GetModule()) {
      if (function.isDeclaration()) continue;
      const auto* source = dyn_cast_or_null<FunctionDecl>(generator_->GetDeclForMangledName(function.getName()));
      if (source == nullptr || !source->hasAttr<OpenCLKernelAttr>()) continue;
      program_.artifact.kernels.push_back(describe_kernel(*source));
      program_.artifact.kernels.back().symbol = function.getName();
    }
    program_.module.reset(generator_->ReleaseModule());
  }

  llvm::LLVMContext& context_;
  Program& program_;
  CodeGenerator* generator_ = nullptr;
};

void configure(CompilerInstance& clang, const std::vector<std::string>& options, llvm::raw_string_ostream& log) {
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());
  auto* defaults = new DiagnosticOptions;
  DiagnosticsEngine diagnostics(new DiagnosticIDs, defaults, new TextDiagnosticPrinter(log, defaults));
  if (!CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments, diagnostics)) {
    throw sdk::Error(TENON_COMPILATION, "the compile options are wrong: " + log.str());
  }
  clang.getDiagnosticOpts().ShowPresumedLoc = true;
  clang.createDiagnostics(new TextDiagnosticPrinter(log, &clang.getDiagnosticOpts()));
  clang.setVerboseOutputStream(llvm::nulls());
}

}  // namespace

Program run_frontend(llvm::LLVMContext& context, const sdk::Source& source, const sdk::Target& target) {
  if (source.language != TENON_LANGUAGE_OPENCL_C) {
    throw sdk::Error(TENON_UNSUPPORTED, source.name + ": the compiler takes only OpenCL C");
  }
  Program program;
  llvm::raw_string_ostream log(program.artifact.log);
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(source);
  {
    CompilerInstance clang;
    configure(clang, clang_options(source, target), log);
    clang.createFileManager(files);
    auto& inputs = clang.getFrontendOpts().Inputs;
    inputs = {FrontendInputFile(llvm::MemoryBufferRef(source.text, source.name), inputs.front().getKind())};
    EmitProgram action(context, program);
    if (!clang.ExecuteAction(action)) throw sdk::Error(TENON_COMPILATION, StringRef(log.str()).rtrim().str());
  }
  program.artifact.dependencies = files->dependencies();
  return program;
}

}  // namespace tenon::compiler
