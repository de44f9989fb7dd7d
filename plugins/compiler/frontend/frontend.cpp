#include "frontend/frontend.hpp"

#include <clang/AST/Attr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>

#include "frontend/clang.hpp"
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

struct Attempt {
  Program program;  ///< After an error it has a log and no module.
  unsigned errors = 0;
};

Attempt parse(llvm::LLVMContext& context, const sdk::Source& source, const std::vector<std::string>& options,
              const llvm::IntrusiveRefCntPtr<SourceFiles>& files) {
  const std::string text = source.language == TENON_LANGUAGE_CUDA ? with_name_expressions(source) : source.text;
  Attempt attempt;
  llvm::raw_string_ostream log(attempt.program.artifact.log);
  EmitProgram action(context, source, attempt.program);
  attempt.errors = run_clang(action, options, {text, source.name}, files, log);
  if (attempt.errors > 0) attempt.program.module.reset();
  attempt.program.artifact.dependencies = files->dependencies();
  return attempt;
}

/// The first reading that compiles, or the one with the fewest errors.
Program parse_cuda(llvm::LLVMContext& context, const sdk::Source& source, const std::vector<std::string>& common,
                   const llvm::IntrusiveRefCntPtr<SourceFiles>& files) {
  Attempt best{.errors = ~0U};
  for (std::vector<std::string>& options : cuda_preludes(source)) {
    llvm::append_range(options, common);
    llvm::append_range(options, cuda_options(source));
    if (Attempt attempt = parse(context, source, options, files); attempt.errors <= best.errors)
      best = std::move(attempt);
    if (best.errors == 0) break;
  }
  if (best.program.module) adopt_gpu_behaviour(*best.program.module);
  best.program.artifact.log += advice_on(best.program.artifact.log);
  return std::move(best.program);
}

/// Clang has made code for every kernel, but the slow steps are still to come.
void keep_only_entries(Program& program, const sdk::Source& source) {
  std::vector<sdk::Signature>& kernels = program.artifact.kernels;
  const auto is_other = [&](const sdk::Signature& kernel) { return !llvm::is_contained(source.entries, kernel.name); };
  if (!llvm::all_of(kernels, is_other)) std::erase_if(kernels, is_other);
}

}  // namespace

Program run_frontend(llvm::LLVMContext& context, const sdk::Source& source, const sdk::Target& target) {
  const bool is_cuda = source.language == TENON_LANGUAGE_CUDA;
  if (source.language != TENON_LANGUAGE_OPENCL_C && (!is_cuda || target.kind == TENON_TARGET_PTX)) {
    throw sdk::Error(TENON_UNSUPPORTED, source.name + ": the compiler takes OpenCL C, and CUDA C++ for the host");
  }
  const std::vector<std::string> options = clang_options(source, target);
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(source);
  Program program =
      is_cuda ? parse_cuda(context, source, options, files) : parse(context, source, options, files).program;
  if (!program.module) throw sdk::Error(TENON_COMPILATION, StringRef(program.artifact.log).rtrim().str());
  if (source.has(TENON_COMPILE_ENTRIES_ONLY)) keep_only_entries(program, source);
  return program;
}

}  // namespace tenon::compiler
