// Where each element of a local array is written by one thread only, that thread keeps a copy in a register, which no
// barrier outdates. A step of a reduction or a scan then reads one element instead of two.
//
//   barrier;  t[id] += t[id + 64]   =>   barrier;  own += t[id + 64];  t[id] = own
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "common/editing.hpp"
#include "common/program.hpp"
#include "ptx/lowering.hpp"
#include "ptx/sum.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

constexpr std::size_t most_own_slots = 4;

/// The stores into each local array, with a null one for any other write. Empty if a write could go anywhere.
MapVector<const Value*, SmallVector<StoreInst*>> find_local_writes(Function& entry) {
  MapVector<const Value*, SmallVector<StoreInst*>> writes;
  for (Instruction* instruction : collect(entry)) {
    if (!instruction->mayWriteToMemory() || isa<LoadInst>(instruction)) continue;
    for (Value* operand : instruction->operand_values()) {
      if (!operand->getType()->isPointerTy() || isa<Function, InlineAsm>(operand)) continue;
      SmallVector<const Value*> objects;
      getUnderlyingObjects(operand, objects, nullptr, 0);
      for (const Value* object : objects) {
        const unsigned space = object->getType()->getPointerAddressSpace();
        if (isa<AllocaInst>(object) || (space != local_space && space != generic_space)) continue;
        if (!isa<GlobalVariable>(object)) return {};
        writes[object].push_back(dyn_cast<StoreInst>(instruction));
      }
    }
  }
  return writes;
}

/// Whether no two threads meet at these offsets from an address, which must follow from the thread's index alone.
bool is_own(const Sum::Terms& terms, const Value* array, const auto& offsets, std::uint64_t bytes,
            const std::array<std::uint32_t, 3>& local) {
  std::array<std::uint64_t, 3> strides{};
  for (const auto& [term, factor] : terms) {
    if (term.first == array) continue;
    const auto* call = dyn_cast<IntrinsicInst>(term.first);
    const auto* axis = find(thread_index, call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic);
    if (axis == thread_index.end() || factor % bytes != 0) return false;
    strides[axis - thread_index.begin()] += factor;
  }
  std::set<std::uint64_t> taken;
  for (std::uint64_t thread = 0; thread < std::uint64_t{local[0]} * local[1] * local[2]; ++thread) {
    const std::uint64_t row = thread / local[0];
    const std::uint64_t start =
        (thread % local[0] * strides[0]) + (row % local[1] * strides[1]) + (row / local[1] * strides[2]);
    for (const std::uint64_t offset : offsets) {
      if (offset % bytes != 0 || !taken.insert(start + offset).second) return false;
    }
  }
  return true;
}

bool mirror(Function& entry, const Value* array, ArrayRef<StoreInst*> stores,
            const std::array<std::uint32_t, 3>& local) {
  if (is_contained(stores, nullptr)) return false;
  const DataLayout& layout = entry.getDataLayout();
  Type* type = getLoadStoreType(stores.front());
  const Sum::Terms terms = Sum(stores.front()->getPointerOperand(), layout).terms;
  std::map<std::uint64_t, AllocaInst*> copies;
  for (StoreInst* store : stores) {
    const Sum address(store->getPointerOperand(), layout);
    if (!store->isSimple() || getLoadStoreType(store) != type || address.terms != terms) return false;
    copies[address.constant] = nullptr;
  }
  if (copies.size() > most_own_slots || type->isAggregateType() ||
      !is_own(terms, array, make_first_range(copies), layout.getTypeAllocSize(type), local))
    return false;

  for (auto& [offset, copy] : copies) copy = IRBuilder<>(&entry.front().front()).CreateAlloca(type);
  for (StoreInst* store : stores)
    IRBuilder<>(store).CreateStore(store->getValueOperand(), copies[Sum(store->getPointerOperand(), layout).constant]);
  for (LoadInst* load : collect<LoadInst>(entry)) {
    if (!load->isSimple() || load->getType() != type) continue;
    const Sum address(load->getPointerOperand(), layout);
    if (address.terms == terms && copies.contains(address.constant))
      replace(*load, IRBuilder<>(load).CreateLoad(type, copies[address.constant]));
  }
  return true;
}

}  // namespace

bool mirror_own_slots(Function& entry, const sdk::Target& target) {
  if (target.local[0] == 0) return false;
  bool changed = false;
  for (const auto& [array, stores] : find_local_writes(entry))
    changed = mirror(entry, array, stores, target.local) || changed;
  return changed;
}

}  // namespace tenon::compiler::ptx
