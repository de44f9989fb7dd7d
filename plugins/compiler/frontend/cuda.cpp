#include "frontend/cuda.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

namespace tenon::compiler {
using namespace clang;

namespace {

bool is_name_expression(const std::string& entry) { return entry.find_first_of("<&") != std::string::npos; }

std::string holder_name(std::size_t index) { return "__tenon_entry_" + std::to_string(index); }

void refuse_host_code_in(const DeclContext& scope, ASTContext& ast) {
  DiagnosticsEngine& diagnostics = ast.getDiagnostics();
  for (const Decl* declaration : scope.decls()) {
    if (ast.getSourceManager().isInSystemHeader(declaration->getLocation())) continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) refuse_host_code_in(*cast<DeclContext>(declaration), ast);
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (function == nullptr || !function->doesThisDeclarationHaveABody() || function->isInlined()) continue;
    if (function->hasAttr<CUDADeviceAttr>() || function->hasAttr<CUDAGlobalAttr>()) continue;
    diagnostics.Report(
        function->getLocation(),
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                    "%0 is host code; a kernel source holds only __global__ and __device__ functions"))
        << function;
  }
}

}  // namespace

std::string with_name_expressions(const sdk::Source& source) {
  std::string text = source.text;
  for (const auto& [index, entry] : llvm::enumerate(source.entries)) {
    if (!is_name_expression(entry)) continue;
    text += "\n\nauto " + holder_name(index) + " =\n#line 1 \"the kernel's name\"\n" + entry + ";";
  }
  return text;
}

std::vector<std::pair<const FunctionDecl*, std::string>> named_kernels(ASTContext& ast, const sdk::Source& source) {
  std::vector<std::pair<const FunctionDecl*, std::string>> kernels;
  for (const auto& [index, entry] : llvm::enumerate(source.entries)) {
    const auto* holder =
        ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(holder_name(index))).find_first<VarDecl>();
    const APValue* value = holder != nullptr ? holder->evaluateValue() : nullptr;
    if (value == nullptr || !value->isLValue()) continue;
    if (const auto* kernel = dyn_cast_or_null<FunctionDecl>(value->getLValueBase().dyn_cast<const ValueDecl*>())) {
      kernels.emplace_back(kernel, entry);
    }
  }
  return kernels;
}

void refuse_host_code(ASTContext& ast) { refuse_host_code_in(*ast.getTranslationUnitDecl(), ast); }

}  // namespace tenon::compiler
