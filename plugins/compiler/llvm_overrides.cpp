// What the linker puts in place of parts of Clang and LLVM, as StaticLlvm.cmake tells it to.
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/AST/ExprCXX.h>

namespace clang {
class SemaCUDA;
}

extern "C" {

/// Stands in for the code generators that are left out.
void tenon_do_nothing() {}

void clangs_initializer_check(clang::SemaCUDA* self, clang::VarDecl* variable) asm("__real_" TENON_INITIALIZER_CHECK);
void tenon_initializer_check(clang::SemaCUDA* self, clang::VarDecl* variable) asm("__wrap_" TENON_INITIALIZER_CHECK);

/// NVIDIA's compilers take a `__shared__` variable of a type with a default constructor, and do not run it.
void tenon_initializer_check(clang::SemaCUDA* self, clang::VarDecl* variable) {
  const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(variable->getInit());
  if (variable->hasAttr<clang::CUDASharedAttr>() && construction != nullptr &&
      construction->getConstructor()->isDefaultConstructor()) {
    variable->setInit(nullptr);
  } else {
    clangs_initializer_check(self, variable);
  }
}
}
