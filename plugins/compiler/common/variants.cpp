#include "common/variants.hpp"

#include <llvm/Analysis/ConstantFolding.h>

#include "common/passes.hpp"

namespace tenon::compiler {
using namespace llvm;

Function& isolate(Module& module, const std::string& symbol) {
  for (Function& other : module) {
    if (!other.isDeclaration() && other.getName() != symbol) other.setLinkage(GlobalValue::InternalLinkage);
  }
  run_passes(module, "globaldce");
  return *module.getFunction(symbol);
}

Constant* promised_argument(const sdk::Signature& kernel, const sdk::Target& target, unsigned index, Type* type,
                            const DataLayout& layout) {
  const sdk::Parameter& parameter = kernel.parameters[index];
  const bool is_fixed = index < target.fixed.size() && target.fixed[index] != 0 && !type->isPointerTy() &&
                        parameter.offset + parameter.size <= target.arguments.size();
  if (!is_fixed) return nullptr;
  Constant* bytes =
      ConstantDataArray::getString(type->getContext(), target.arguments.substr(parameter.offset, parameter.size));
  return ConstantFoldLoadFromConst(bytes, type, layout);
}

std::optional<std::uint64_t> promised_size(const sdk::Signature& kernel, const sdk::Target& target, GridQuery query,
                                           unsigned axis) {
  const auto& local = kernel.required_local[0] != 0 ? kernel.required_local : target.local;
  if (query == GridQuery::local_size && local[0] != 0) return local[axis];
  if (query == GridQuery::global_size && target.global[axis] != 0) return target.global[axis];
  if (query == GridQuery::global_offset && target.has(TENON_VARIANT_NO_OFFSET)) return 0;
  return std::nullopt;
}

}  // namespace tenon::compiler
