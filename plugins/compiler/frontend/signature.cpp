#include "frontend/signature.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/Basic/SourceManager.h>

namespace tenon::compiler {
using namespace clang;

namespace {

tenon_scalar scalar_of(const ASTContext& ast, QualType type) {
  if (type->isVoidType() || type->isIncompleteType()) return TENON_SCALAR_UNKNOWN;
  if (type->isBooleanType()) return TENON_SCALAR_BOOL;
  const std::uint64_t bits = ast.getTypeSize(type);
  if (type->isRealFloatingType()) {
    if (bits == 16) return type->isBFloat16Type() ? TENON_SCALAR_BF16 : TENON_SCALAR_F16;
    return bits == 32 ? TENON_SCALAR_F32 : TENON_SCALAR_F64;
  }
  if (type->isPointerType()) return TENON_SCALAR_U64;
  if (!type->isIntegralOrEnumerationType() || bits > 64) return TENON_SCALAR_STRUCT;
  return TENON_SCALAR_I8 + (2 * llvm::Log2_64(bits / 8)) + (type->isUnsignedIntegerOrEnumerationType() ? 1 : 0);
}

/// CUDA's vector and 16-bit types are structs of like fields, in the built-in headers.
QualType unwrap_lanes(const ASTContext& ast, QualType type, std::uint32_t& lanes) {
  if (const auto* vector = type->getAs<VectorType>()) {
    lanes = vector->getNumElements();
    return vector->getElementType();
  }
  const RecordDecl* record = type->isIncompleteType() ? nullptr : type->getAsRecordDecl();
  if (record == nullptr || record->field_empty() || !ast.getSourceManager().isInSystemHeader(record->getLocation()))
    return type;
  if (record->getName() == "__half") return ast.Float16Ty;
  if (record->getName() == "__nv_bfloat16") return ast.BFloat16Ty;
  const QualType first = record->field_begin()->getType();
  if (!llvm::all_of(record->fields(), [&](const FieldDecl* field) { return ast.hasSameType(field->getType(), first); }))
    return type;
  lanes *= std::distance(record->field_begin(), record->field_end());
  return unwrap_lanes(ast, first, lanes);
}

void describe_element(const ASTContext& ast, QualType type, sdk::Parameter& parameter) {
  type = ast.getBaseElementType(type);
  parameter.scalar = scalar_of(ast, unwrap_lanes(ast, type, parameter.lanes));
  if (parameter.scalar == TENON_SCALAR_UNKNOWN) return;
  parameter.element_size = ast.getTypeSizeInChars(type).getQuantity();
  parameter.element_alignment = ast.getTypeAlignInChars(type).getQuantity();
}

sdk::Parameter describe_parameter(const ASTContext& ast, const ParmVarDecl& declaration) {
  const QualType type = declaration.getType();
  const QualType element = type->isPointerType() ? type->getPointeeType() : type;
  sdk::Parameter parameter{.name = declaration.getNameAsString(),
                           .type_name = element.getUnqualifiedType().getAsString(ast.getPrintingPolicy())};
  describe_element(ast, element, parameter);
  if (!type->isPointerType()) return parameter;

  const LangAS space = element.getAddressSpace();
  const bool read_only = element.isConstQualified() || space == LangAS::opencl_constant;
  parameter.kind = space == LangAS::opencl_local ? TENON_PARAMETER_LOCAL : TENON_PARAMETER_BUFFER;
  parameter.flags = read_only ? TENON_PARAMETER_READ_ONLY : 0;
  parameter.type_name = (read_only ? "const " : "") + parameter.type_name + "*";
  if (space == LangAS::opencl_local) parameter.type_name.insert(0, "__local ");
  return parameter;
}

}  // namespace

std::string error_at(const Decl& declaration, const llvm::Twine& reason) {
  const PresumedLoc place = declaration.getASTContext().getSourceManager().getPresumedLoc(declaration.getLocation());
  return (place.getFilename() + (":" + llvm::Twine(place.getLine())) + ": error: " + reason).str();
}

sdk::Signature describe_kernel(const FunctionDecl& kernel) {
  const ASTContext& ast = kernel.getASTContext();
  sdk::Signature signature;
  llvm::raw_string_ostream name(signature.name);
  kernel.getNameForDiagnostic(name, ast.getPrintingPolicy(), /*Qualified=*/true);

  for (const ParmVarDecl* parameter : kernel.parameters()) {
    const QualType type = parameter->getType();
    if (type->isOpenCLSpecificType()) signature.refusal = error_at(*parameter, "images and samplers are not supported");
    if (type->isReferenceType()) signature.refusal = error_at(*parameter, "a kernel cannot take a reference");
    const TypeInfoChars layout = ast.getTypeInfoInChars(type.getCanonicalType());
    signature.append(describe_parameter(ast, *parameter), layout.Width.getQuantity(), layout.Align.getQuantity());
  }
  if (signature.argument_bytes > TENON_MAX_ARGUMENT_BYTES) {
    signature.refusal =
        error_at(kernel, "the parameters take " + llvm::Twine(signature.argument_bytes) + " bytes, and the limit is " +
                             llvm::Twine(TENON_MAX_ARGUMENT_BYTES) + "; pass large data in a buffer");
    signature.parameters.clear();
    signature.argument_bytes = 0;
  }
  if (const auto* size = kernel.getAttr<ReqdWorkGroupSizeAttr>()) {
    signature.required_local = {size->getXDim(), size->getYDim(), size->getZDim()};
  }
  return signature;
}

}  // namespace tenon::compiler
