// Moves local and private variables into the scratch memory that the caller provides.
//
// A private array whose accesses all have one size is interleaved across the tile, so that the same index in every
// work-item is one contiguous access:
//
//   float a[8];  a[k]   =>   frame[k * tile_items + place_in_tile]
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "common/passes.hpp"
#include "common/program.hpp"
#include "host/lowering.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// The loads and stores of a variable, if nothing else uses its address.
bool find_accesses(Value& pointer, SmallVectorImpl<Instruction*>& accesses) {
  return all_of(pointer.uses(), [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return find_accesses(*user, accesses);
    accesses.push_back(user);
    return isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex());
  });
}

/// The size that all the accesses have and are aligned to, or 0.
std::uint64_t common_size(ArrayRef<Instruction*> accesses) {
  const auto size = [](Instruction* access) -> std::uint64_t {
    return access->getDataLayout().getTypeStoreSize(getLoadStoreType(access)).getFixedValue();
  };
  const bool agree = !accesses.empty() && all_of(accesses, [&](Instruction* access) {
    return size(access) == size(accesses[0]) && getLoadStoreAlignment(access).value() % size(access) == 0;
  });
  return agree ? size(accesses[0]) : 0;
}

void interleave(Instruction& access, Value* start, Value* place, std::uint64_t bytes, const Tile& tile) {
  IRBuilder<> builder(&access);
  Value* offset = builder.getInt64(0);
  Value* pointer = getLoadStorePointerOperand(&access);
  while (auto* step = dyn_cast<GetElementPtrInst>(pointer)) {
    offset = builder.CreateAdd(emitGEPOffset(&builder, access.getDataLayout(), step), offset);
    pointer = step->getPointerOperand();
  }
  Value* own = builder.CreateInBoundsPtrAdd(start, builder.CreateMul(place, builder.getInt64(bytes)));
  Value* address = builder.CreateInBoundsPtrAdd(own, builder.CreateMul(offset, builder.getInt64(tile.items())));
  access.setMetadata(interleaved_mark, MDNode::get(access.getContext(), {}));
  if (auto* load = dyn_cast<LoadInst>(&access)) {
    load->setOperand(LoadInst::getPointerOperandIndex(), address);
    load->setAlignment(Align(bytes));
  } else {
    access.setOperand(StoreInst::getPointerOperandIndex(), address);
    cast<StoreInst>(access).setAlignment(Align(bytes));
  }
}

}  // namespace

Layout place_local_variables(Function& item) {
  Layout layout;
  for (GlobalVariable& variable : make_early_inc_range(item.getParent()->globals())) {
    if (variable.getAddressSpace() != local_space) continue;
    convertUsersOfConstantsToInstructions({&variable});
    if (variable.isDeclaration()) {
      variable.replaceAllUsesWith(item.getArg(local_arguments_parameter));
    } else if (!variable.use_empty()) {
      const std::uint64_t bytes = item.getDataLayout().getTypeAllocSize(variable.getValueType());
      const std::uint64_t alignment =
          std::max(variable.getAlign().valueOrOne().value(), std::min<std::uint64_t>(PowerOf2Ceil(bytes), cache_line));
      IRBuilder<> builder(&item.getEntryBlock(), item.getEntryBlock().begin());
      variable.replaceAllUsesWith(builder.CreateInBoundsPtrAdd(item.getArg(local_variables_parameter),
                                                               builder.getInt64(layout.take(bytes, alignment))));
    }
    variable.eraseFromParent();
  }
  return layout;
}

Layout place_private_variables(Function& item, const Tile& tile) {
  for (IntrinsicInst* call : collect<IntrinsicInst>(item)) {
    if (call->isLifetimeStartOrEnd()) call->eraseFromParent();
  }
  Layout frame;
  for (AllocaInst* variable : collect<AllocaInst>(item)) {
    IRBuilder<> builder(variable);
    const auto wide = [&](unsigned parameter) {
      return builder.CreateZExt(item.getArg(parameter), builder.getInt64Ty());
    };
    Value* place =
        builder.CreateAdd(builder.CreateMul(wide(row_parameter), builder.getInt64(tile.width())), wide(lane_parameter));
    const std::uint64_t alignment = variable->getAlign().value();
    const std::uint64_t bytes = alignTo(variable->getAllocationSize(item.getDataLayout())->getFixedValue(), alignment);
    const std::uint64_t offset = frame.take(
        bytes * tile.items(), tile.items() == 1 ? alignment : std::max<std::uint64_t>(alignment, cache_line));
    Value* start = builder.CreateInBoundsPtrAdd(item.getArg(frame_parameter), builder.getInt64(offset));

    SmallVector<Instruction*> accesses;
    if (const std::uint64_t size = tile.items() > 1 && find_accesses(*variable, accesses) ? common_size(accesses) : 0) {
      for (Instruction* access : accesses) interleave(*access, start, place, size, tile);
    }
    replace(*variable, builder.CreateInBoundsPtrAdd(start, builder.CreateMul(place, builder.getInt64(bytes))));
  }
  return frame;
}

}  // namespace tenon::compiler::host
