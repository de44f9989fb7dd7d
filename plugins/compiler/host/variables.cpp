// Moves local and private variables into the scratch memory that the caller provides.
//
// A private array whose accesses all have one size is interleaved across the tile, so that the same index in every
// work-item is one contiguous access. So is local memory where each lane is a group of its own.
//
//   float a[8];  a[k]   =>   frame[k * tile_items + place_in_tile]
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "common/editing.hpp"
#include "common/private_arrays.hpp"
#include "common/program.hpp"
#include "host/lowering.hpp"
#include "vectorizer/shapes.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// The function's loads and stores of a variable, if nothing else there uses its address.
bool find_accesses(Value& pointer, const Function& function, SmallVectorImpl<Instruction*>& accesses) {
  return all_of(pointer.uses(), [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (user->getFunction() != &function) return true;
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return find_accesses(*user, function, accesses);
    accesses.push_back(user);
    return isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex());
  });
}

bool has_varying_index(const Value* pointer, const Shapes& shapes) {
  const auto* step = dyn_cast<GetElementPtrInst>(pointer);
  if (step == nullptr) return !isa<AllocaInst>(pointer) && shapes.of(pointer).kind == Shape::varying;
  return has_varying_index(step->getPointerOperand(), shapes) ||
         any_of(step->indices(), [&](const Value* index) { return shapes.of(index).kind != Shape::uniform; });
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
  for (; isa<GetElementPtrInst, AddrSpaceCastInst>(pointer); pointer = cast<Instruction>(pointer)->getOperand(0)) {
    if (auto* step = dyn_cast<GetElementPtrInst>(pointer))
      offset = builder.CreateAdd(emitGEPOffset(&builder, access.getDataLayout(), step), offset);
  }
  if (access.hasMetadata(eager_mark)) {
    const std::uint64_t size = cast<AllocaInst>(pointer)->getAllocationSize(access.getDataLayout())->getFixedValue();
    offset =
        builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateFreeze(offset), builder.getInt64(size - bytes));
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

/// CUDA's casts of the address become one, so that the distances between accesses show.
void move_to(GlobalVariable& variable, Value* address, IRBuilder<>& builder) {
  Value* generic = builder.CreateAddrSpaceCast(address, builder.getPtrTy());
  for (User* user : make_early_inc_range(variable.users())) {
    if (isa<AddrSpaceCastInst>(user) && user->getType() == generic->getType())
      replace(*cast<Instruction>(user), generic);
  }
  variable.replaceAllUsesWith(address);
}

/// Of all local-memory arguments together, if the launches agree on them.
std::optional<std::uint64_t> local_argument_bytes(const Function& item, const Launches& launches) {
  std::uint64_t bytes = 0;
  for (const auto& [index, parameter] : enumerate(launches.kernel.parameters)) {
    if (parameter.kind != TENON_PARAMETER_LOCAL) continue;
    const Constant* size = promised_argument(launches.kernel, launches.target, index,
                                             Type::getInt64Ty(item.getContext()), item.getDataLayout());
    if (size == nullptr) return std::nullopt;
    bytes += sdk::round_up<std::uint64_t>(cast<ConstantInt>(size)->getZExtValue(), TENON_LOCAL_ALIGNMENT);
  }
  return bytes;
}

}  // namespace

Layout place_local_variables(Function& item) {
  Layout layout;
  for (GlobalVariable& variable : make_early_inc_range(item.getParent()->globals())) {
    if (variable.getAddressSpace() != local_space) continue;
    convertUsersOfConstantsToInstructions({&variable});
    IRBuilder<> builder(&item.getEntryBlock().front());
    if (variable.isDeclaration()) {
      move_to(variable, item.getArg(local_arguments_parameter), builder);
    } else if (!variable.use_empty()) {
      const std::uint64_t bytes = item.getDataLayout().getTypeAllocSize(variable.getValueType());
      const std::uint64_t alignment =
          std::max(variable.getAlign().valueOrOne().value(), std::min<std::uint64_t>(PowerOf2Ceil(bytes), cache_line));
      move_to(variable,
              builder.CreateInBoundsPtrAdd(item.getArg(local_variables_parameter),
                                           builder.getInt64(layout.take(bytes, alignment))),
              builder);
    }
    variable.eraseFromParent();
  }
  return layout;
}

std::optional<Layout> interleave_local_memory(Function& item, const Launches& launches, const Tile& tile) {
  SmallVector<std::pair<Value*, std::optional<std::uint64_t>>> objects{
      {item.getArg(local_arguments_parameter), local_argument_bytes(item, launches)}};
  for (GlobalVariable& variable : item.getParent()->globals()) {
    if (variable.getAddressSpace() != local_space) continue;
    convertUsersOfConstantsToInstructions({&variable});
    objects.emplace_back(&variable, std::nullopt);
    if (!variable.isDeclaration())
      objects.back().second = item.getDataLayout().getTypeAllocSize(variable.getValueType());
  }
  Layout layout;
  IRBuilder<> builder(&item.getEntryBlock().front());
  Value* lane = builder.CreateZExt(item.getArg(lane_parameter), builder.getInt64Ty());
  for (const auto& [object, bytes] : objects) {
    SmallVector<Instruction*> accesses;
    if (!find_accesses(*object, item, accesses)) return std::nullopt;
    if (accesses.empty()) continue;
    const std::uint64_t size = common_size(accesses);
    if (size == 0 || !bytes) return std::nullopt;
    Value* start = builder.CreateInBoundsPtrAdd(item.getArg(local_variables_parameter),
                                                builder.getInt64(layout.take(*bytes * tile.items(), cache_line)));
    for (Instruction* access : accesses) interleave(*access, start, lane, size, tile);
  }
  return layout.size() != 0 ? std::optional(layout) : std::nullopt;
}

bool keep_arrays_in_registers(Function& item, const Shapes& shapes) {
  // An index of each lane's own costs a gather, and a shared one next to nothing. Stores count with their loads: one by
  // itself is left to store_while_leaving.
  constexpr double selections_per_gather = 16;
  return select_from_private_arrays(item, [&](const Instruction& access, double selections) {
    if (isa<StoreInst>(access)) return -selections / 2;
    return (has_varying_index(access.getOperand(0), shapes) ? selections_per_gather : 0) - (1.5 * selections);
  });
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
    if (const std::uint64_t size =
            tile.items() > 1 && find_accesses(*variable, item, accesses) ? common_size(accesses) : 0) {
      for (Instruction* access : accesses) interleave(*access, start, place, size, tile);
    }
    replace(*variable, builder.CreateInBoundsPtrAdd(start, builder.CreateMul(place, builder.getInt64(bytes))));
  }
  return frame;
}

}  // namespace tenon::compiler::host
