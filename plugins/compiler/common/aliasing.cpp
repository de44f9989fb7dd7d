// Tells LLVM which accesses cannot meet: those to different local arrays, to private memory, and to buffers that the
// launch was checked to keep apart. Scopes sit on the accesses, so they outlast the move of all these into scratch
// memory, and a barrier, which has none, still orders them all.
//
//   load %a;  store %b   =>   load %a, !alias.scope a, !noalias b;  store %b, !alias.scope b, !noalias a
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>

#include "common/editing.hpp"
#include "common/program.hpp"
#include "common/variants.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// A key that objects share where they may overlap. Null for an object that could be anything.
const void* region_of(const Value* object, const Function& kernel, bool buffers_are_disjoint) {
  const auto* parameter = dyn_cast<Argument>(object);
  if (isa<AllocaInst>(object) || (parameter != nullptr && parameter->hasByValAttr())) return &kernel.getEntryBlock();
  const bool is_local = object->getType()->getPointerAddressSpace() == local_space;
  if (const auto* variable = dyn_cast<GlobalVariable>(object)) {
    // The host can pass a `__device__` variable as a buffer too.
    return is_local || variable->getAddressSpace() == constant_space ? object : nullptr;
  }
  if (parameter == nullptr) return nullptr;
  return is_local || buffers_are_disjoint ? object : &kernel;
}

}  // namespace

Value* accessed_pointer(Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return instruction.getOperand(0);
  return getLoadStorePointerOperand(&instruction);
}

void mark_disjoint_memory(Function& kernel, bool buffers_are_disjoint) {
  MDBuilder builder(kernel.getContext());
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  MapVector<const void*, Metadata*> scopes;
  SmallVector<std::pair<Instruction*, SmallVector<Metadata*, 2>>> accesses;
  for (Instruction* instruction : collect(kernel)) {
    const Value* pointer = accessed_pointer(*instruction);
    if (pointer == nullptr) continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    SmallVector<Metadata*, 2> own;
    for (const Value* object : objects) {
      const void* region = region_of(object, kernel, buffers_are_disjoint);
      if (region == nullptr) break;
      if (!scopes.contains(region)) scopes[region] = builder.createAnonymousAliasScope(domain);
      own.push_back(scopes[region]);
    }
    if (own.size() == objects.size()) accesses.emplace_back(instruction, own);
  }

  for (const auto& [access, own] : accesses) {
    SmallVector<Metadata*> others;
    for (const auto& [region, scope] : scopes) {
      if (!is_contained(own, scope)) others.push_back(scope);
    }
    access->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(kernel.getContext(), own));
    access->setMetadata(LLVMContext::MD_noalias, MDNode::get(kernel.getContext(), others));
  }
}

bool uses_foreign_pointers(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    return isa<IntToPtrInst>(instruction) ||
           (isa<LoadInst, CallInst, ExtractValueInst>(instruction) && instruction.getType()->isPointerTy());
  });
}

}  // namespace tenon::compiler
