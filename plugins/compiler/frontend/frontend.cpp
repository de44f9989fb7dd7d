#include "frontend/frontend.hpp"

#include <clang/AST/Attr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

#include "frontend/cuda.hpp"
#include "frontend/files.hpp"
#include "frontend/options.hpp"
#include "frontend/signature.hpp"

namespace tenon::compiler {
using namespace clang;

namespace {

class EmitProgram : public ASTFrontendAction {
 public:
  EmitProgram(llvm::LLVMContext& context, const sdk::Source& source, Program& program)
      : context_(context), source_(source), program_(program) {}

 private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& clang, StringRef file) override {
    generator_ =
        CreateLLVMCodeGen(clang.getDiagnostics(), file, &clang.getVirtualFileSystem(), clang.getHeaderSearchOpts(),
                          clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context_);
    std::unique_ptr<ASTConsumer> generator(generator_);
    if (source_.language != TENON_LANGUAGE_CUDA) return generator;
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::move(generator));
    consumers.push_back(make_host_code_refuser());
    clang.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    ASTContext& ast = getCompilerInstance().getASTContext();
    if (ast.getDiagnostics().hasErrorOccurred()) return;
    for (const llvm::Function& function : *generator_->GetModule()) {
      if (function.isDeclaration()) continue;
      const auto* kernel = dyn_cast_or_null<FunctionDecl>(generator_->GetDeclForMangledName(function.getName()));
      if (kernel == nullptr || !(kernel->hasAttr<OpenCLKernelAttr>() || kernel->hasAttr<CUDAGlobalAttr>())) continue;
      sdk::Signature& signature = program_.artifact.kernels.emplace_back(describe_kernel(*kernel));
      signature.symbol = function.getName();
      if (auto expression = name_expression_of(*kernel, source_); !expression.empty()) signature.name = expression;
    }
    if (source_.language == TENON_LANGUAGE_CUDA) refuse_open_names(ast, source_, program_.artifact.kernels);
    program_.module.reset(generator_->ReleaseModule());
  }

  llvm::LLVMContext& context_;
  const sdk::Source& source_;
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

/// After an error, the program has a log and no module.
Program parse(llvm::LLVMContext& context, const sdk::Source& source, const std::vector<std::string>& options) {
  const std::string text = source.language == TENON_LANGUAGE_CUDA ? with_name_expressions(source) : source.text;
  Program program;
  llvm::raw_string_ostream log(program.artifact.log);
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(source);
  {
    CompilerInstance clang;
    configure(clang, options, log);
    clang.createFileManager(files);
    auto& inputs = clang.getFrontendOpts().Inputs;
    inputs = {FrontendInputFile(llvm::MemoryBufferRef(text, source.name), inputs.front().getKind())};
    EmitProgram action(context, source, program);
    if (!clang.ExecuteAction(action)) program.module.reset();
  }
  program.artifact.dependencies = files->dependencies();
  return program;
}

}  // namespace

Program run_frontend(llvm::LLVMContext& context, const sdk::Source& source, const sdk::Target& target) {
  const bool is_cuda = source.language == TENON_LANGUAGE_CUDA;
  if (source.language != TENON_LANGUAGE_OPENCL_C && (!is_cuda || target.kind == TENON_TARGET_PTX)) {
    throw sdk::Error(TENON_UNSUPPORTED, source.name + ": the compiler takes OpenCL C, and CUDA C++ for the host");
  }
  std::vector<std::string> options = clang_options(source, target);
  if (is_cuda) llvm::append_range(options, cuda_options(source));
  Program program = parse(context, source, options);
  if (is_cuda && !program.module) {
    options.emplace_back("-D__TENON_WHOLE_LIBRARY__");
    program = parse(context, source, options);
  }
  if (!program.module) throw sdk::Error(TENON_COMPILATION, StringRef(program.artifact.log).rtrim().str());
  if (is_cuda) {
    program.module->addModuleFlag(llvm::Module::Override, cuda_flag, 1);
    adopt_gpu_arithmetic(*program.module);
  }
  return program;
}

}  // namespace tenon::compiler
