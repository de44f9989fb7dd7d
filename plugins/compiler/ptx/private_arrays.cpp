// Keeps a short private array in registers, although some of its indices are known only at run time. One such index
// would put the whole array in memory.
//
//   x = a[i]   =>   x = i == 2 ? a[2] : i == 1 ? a[1] : a[0]
//   a[i] = x   =>   a[0] = i == 0 ? x : a[0];  a[1] = i == 1 ? x : a[1];  ...
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "common/editing.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

constexpr std::uint64_t longest_array_bytes = 256;
/// What an access to memory is worth.
constexpr double selections_per_access = 8;
constexpr double assumed_trips = 8;

class PrivateArray {
 public:
  PrivateArray(AllocaInst& array, std::uint64_t bytes) : array_(array), bytes_(bytes) { pointers_.insert(&array); }

  /// Finds the accesses, and whether selections can stand for them at a gain.
  bool is_worth_selecting(const LoopInfo& loops) {
    double gain = 0;
    for (std::size_t visited = 0; visited < pointers_.size();) {
      Value* pointer = pointers_[visited++];
      const bool is_fixed = pointer->stripInBoundsConstantOffsets() == &array_;
      for (Use& use : pointer->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
          pointers_.insert(user);
        } else if (isa<LoadInst, StoreInst>(user) && use.getOperandNo() + 1 == user->getNumOperands()) {
          const bool fills_a_slot =
              getLoadStoreType(user)->isSingleValueType() && getLoadStoreAlignment(user).value() >= width_of(*user);
          if (user->isVolatile() || (!is_fixed && !fills_a_slot)) return false;
          if (!is_fixed) varying_.push_back(user);
          const auto selections = static_cast<double>(is_fixed ? 0 : bytes_ / width_of(*user));
          gain += (selections_per_access - selections) * std::pow(assumed_trips, loops.getLoopDepth(user->getParent()));
        } else if (!is_fixed || !(user->isLifetimeStartOrEnd() || isa<MemIntrinsic>(user))) {
          return false;
        }
      }
    }
    const auto is_foreign = [&](Value* value) { return value->getType()->isPointerTy() && !pointers_.contains(value); };
    const auto mixes = [&](Value* pointer) { return any_of(cast<User>(pointer)->operand_values(), is_foreign); };
    return gain >= 0 && !varying_.empty() && none_of(pointers_, mixes);
  }

  void select() {
    offsets_[&array_] = ConstantInt::get(Type::getInt32Ty(array_.getContext()), 0);
    for (Instruction* access : varying_) {
      Value* offset = offset_of(getLoadStorePointerOperand(access));
      IRBuilder<> builder(access);
      Value* found = nullptr;
      for (std::uint64_t width = width_of(*access), at = 0; at + width <= bytes_; at += width) {
        Value* slot = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &array_, at);
        Value* held = builder.CreateAlignedLoad(getLoadStoreType(access), slot, Align(1));
        Value* is_meant = builder.CreateICmpEQ(offset, builder.getInt32(at));
        if (isa<StoreInst>(access)) {
          builder.CreateAlignedStore(builder.CreateSelect(is_meant, access->getOperand(0), held), slot, Align(1));
        } else {
          found = found == nullptr ? held : builder.CreateSelect(is_meant, held, found);
        }
      }
      replace(*access, found != nullptr ? found : PoisonValue::get(access->getType()));
    }
  }

 private:
  static std::uint64_t width_of(Instruction& access) {
    return access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
  }

  Value* offset_of(Value* pointer) {
    if (Value* known = offsets_.lookup(pointer)) return known;
    IRBuilder<> builder(cast<Instruction>(pointer));
    Value* offset = nullptr;
    if (auto* merge = dyn_cast<PHINode>(pointer)) {
      PHINode* offsets = builder.CreatePHI(builder.getInt32Ty(), merge->getNumIncomingValues());
      offset = offsets_[pointer] = offsets;
      for (const auto& [value, from] : zip(merge->incoming_values(), merge->blocks()))
        offsets->addIncoming(offset_of(value), from);
    } else if (auto* choice = dyn_cast<SelectInst>(pointer)) {
      Value* yes = offset_of(choice->getTrueValue());
      offset = builder.CreateSelect(choice->getCondition(), yes, offset_of(choice->getFalseValue()));
    } else {
      auto* step = cast<GetElementPtrInst>(pointer);
      Value* bytes = builder.CreateTrunc(emitGEPOffset(&builder, step->getDataLayout(), step), builder.getInt32Ty());
      offset = builder.CreateAdd(offset_of(step->getPointerOperand()), bytes);
    }
    return offsets_[pointer] = offset;
  }

  AllocaInst& array_;
  std::uint64_t bytes_;
  SmallSetVector<Value*, 16> pointers_;
  SmallVector<Instruction*> varying_;
  DenseMap<Value*, Value*> offsets_;
};

}  // namespace

bool select_from_private_arrays(Function& entry) {
  const LoopInfo loops{DominatorTree(entry)};
  bool changed = false;
  for (AllocaInst* variable : collect<AllocaInst>(entry)) {
    const auto bytes = variable->getAllocationSize(entry.getDataLayout());
    if (!bytes || *bytes > longest_array_bytes) continue;
    PrivateArray array(*variable, *bytes);
    if (!array.is_worth_selecting(loops)) continue;
    array.select();
    changed = true;
  }
  return changed;
}

}  // namespace tenon::compiler::ptx
