// A build step: `precompile HEADER OUTPUT` precompiles one of the CUDA C++ headers, after the built-in ones.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Sema/Sema.h>

#include "common/embedded.hpp"
#include "frontend/clang.hpp"
#include "frontend/cuda.hpp"
#include "frontend/options.hpp"

namespace tenon::compiler {

std::span<const EmbeddedFile> embedded_preludes() { return {}; }

namespace {

/// Without this, each source would load every function, to look for errors that the headers do not have.
class ForgetDeferredChecks : public clang::SemaConsumer {
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }
  void HandleTranslationUnit(clang::ASTContext&) override { sema_->DeclsToCheckForDeferredDiags.clear(); }

  clang::Sema* sema_ = nullptr;
};

class Precompile : public clang::GeneratePCHAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<ForgetDeferredChecks>());
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(clang, file));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }
};

bool precompile(const std::string& header, const std::string& output) {
  const sdk::Source source{.language = TENON_LANGUAGE_CUDA,
                           .text = "#include <tenon_cuda.h>\n#include <" + header + ">\n"};
  std::vector<std::string> options = clang_options(source, {.kind = TENON_TARGET_HOST});
  llvm::append_range(options, cuda_options(source));
  options.insert(options.end(), {"-fpch-instantiate-templates", "-fno-pch-timestamp", "-o", output});
  std::string text;
  llvm::raw_string_ostream log(text);
  Precompile action;
  run_clang(action, options, {source.text, "prelude"}, llvm::makeIntrusiveRefCnt<SourceFiles>(source), log);
  llvm::errs() << text;
  return text.empty();
}

}  // namespace
}  // namespace tenon::compiler

int main(int argc, char** argv) try {
  return argc == 3 && tenon::compiler::precompile(argv[1], argv[2]) ? 0 : 1;
} catch (const std::exception& error) {
  llvm::errs() << error.what() << '\n';
  return 1;
}
