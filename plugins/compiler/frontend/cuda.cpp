#include "frontend/cuda.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>

#include "frontend/signature.hpp"

namespace tenon::compiler {
using namespace clang;

namespace {

bool is_name_expression(const std::string& entry) { return entry.find_first_of("<&(") != std::string::npos; }

std::string holder_name(std::size_t index) { return "__tenon_entry_" + std::to_string(index); }

void find_kernel_templates(const DeclContext& scope, std::vector<const FunctionDecl*>& found) {
  for (const Decl* declaration : scope.decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) find_kernel_templates(*cast<DeclContext>(declaration), found);
    const auto* pattern = dyn_cast<FunctionTemplateDecl>(declaration);
    if (pattern != nullptr && pattern->isThisDeclarationADefinition() &&
        pattern->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>()) {
      found.push_back(pattern->getTemplatedDecl());
    }
  }
}

class HostCodeRefuser : public ASTConsumer {
  bool shouldSkipFunctionBody(Decl* declaration) override {
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (function == nullptr || function->isInlined() || function->isTemplated() ||
        function->isTemplateInstantiation() || function->getLexicalDeclContext()->isRecord() ||
        function->hasAttr<CUDADeviceAttr>() || function->hasAttr<CUDAGlobalAttr>()) {
      return false;
    }
    DiagnosticsEngine& diagnostics = function->getASTContext().getDiagnostics();
    diagnostics.Report(
        function->getLocation(),
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                    "%0 is host code; a kernel source holds only __global__ and __device__ functions"))
        << function;
    return true;
  }
};

}  // namespace

std::string with_name_expressions(const sdk::Source& source) {
  std::string text = source.text;
  for (const auto& [index, entry] : llvm::enumerate(source.entries)) {
    if (!is_name_expression(entry)) continue;
    text += "\n\nauto " + holder_name(index) + " =\n#line 1 \"the kernel's name\"\n" + entry + ";";
  }
  return text;
}

std::string name_expression_of(const FunctionDecl& kernel, const sdk::Source& source) {
  ASTContext& ast = kernel.getASTContext();
  for (const auto& [index, entry] : llvm::enumerate(source.entries)) {
    const auto* holder =
        ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(holder_name(index))).find_first<VarDecl>();
    const APValue* value = holder != nullptr ? holder->evaluateValue() : nullptr;
    if (value != nullptr && value->isLValue() &&
        declaresSameEntity(value->getLValueBase().dyn_cast<const ValueDecl*>(), &kernel)) {
      return entry;
    }
  }
  return "";
}

void refuse_open_names(ASTContext& ast, const sdk::Source& source, std::vector<sdk::Signature>& kernels) {
  const auto count = [&](const std::string& name) { return std::ranges::count(kernels, name, &sdk::Signature::name); };
  for (sdk::Signature& kernel : kernels) {
    if (count(kernel.name) > 1) {
      kernel.refusal = "the name is overloaded; choose one with a cast, as in '(void (*)(float*))" + kernel.name + "'";
    }
  }
  std::vector<const FunctionDecl*> templates;
  find_kernel_templates(*ast.getTranslationUnitDecl(), templates);
  const bool has_only_templates = kernels.empty();
  for (const FunctionDecl* pattern : templates) {
    const std::string name = pattern->getQualifiedNameAsString();
    if (count(name) > 0 || !(has_only_templates || llvm::is_contained(source.entries, name))) continue;
    kernels.push_back(
        {.name = name,
         .refusal = error_at(*pattern, "it is a template; name it with its arguments, as in '" + name + "<float>'")});
  }
}

std::string advice_on(const std::string& log) {
  std::string advice;
  if (StringRef(log).contains("error: reference to __global__ function"))
    advice += "note: a launch from a kernel is dynamic parallelism, which is not supported\n";
  if (StringRef(log).contains("' file not found"))
    advice += "note: the headers for host code, and CUDA's libraries such as CUB and cuRAND, are not built in\n";
  return advice;
}

std::unique_ptr<ASTConsumer> make_host_code_refuser() { return std::make_unique<HostCodeRefuser>(); }

}  // namespace tenon::compiler
