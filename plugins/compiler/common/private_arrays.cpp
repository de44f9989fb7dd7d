// Keeps a short private array in registers, although some of its indices are known only at run time. One such index
// would put the whole array in memory.
//
//   x = a[i]   =>   x = i == 2 ? a[2] : i == 1 ? a[1] : a[0]
//   a[i] = x   =>   a[0] = i == 0 ? x : a[0];  a[1] = i == 1 ? x : a[1];  ...
#include "common/private_arrays.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "common/editing.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

constexpr std::uint64_t longest_array_bytes = 256;
constexpr double assumed_trips = 8;

class PrivateArray {
 public:
  PrivateArray(AllocaInst& array, std::uint64_t bytes) : array_(array), bytes_(bytes) { pointers_.insert(&array); }

  /// Finds the accesses, and whether selections can stand for them at a gain.
  bool is_worth_selecting(const LoopInfo& loops, SelectionGain gain_of) {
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
          const auto selections = static_cast<double>(is_fixed ? 0 : slots_of(*user).size());
          gain += gain_of(*user, selections) * std::pow(assumed_trips, loops.getLoopDepth(user->getParent()));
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
      for (const std::uint64_t at : slots_of(*access)) {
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

  /// The offsets that it may have. One column of a table has only some.
  [[nodiscard]] SmallVector<std::uint64_t> slots_of(Instruction& access) const {
    MapVector<Value*, APInt> indices;
    APInt constant(64, 0);
    Value* base = getLoadStorePointerOperand(&access);
    while (isa<GetElementPtrInst>(base) &&
           cast<GetElementPtrInst>(base)->collectOffset(access.getDataLayout(), 64, indices, constant)) {
      base = cast<GetElementPtrInst>(base)->getPointerOperand();
    }
    const auto width = static_cast<std::int64_t>(width_of(access));
    std::int64_t period = 0;
    for (const auto& [index, scale] : indices) period = std::gcd(period, scale.getSExtValue());
    SmallVector<std::uint64_t> slots;
    for (std::int64_t at = 0; std::cmp_less_equal(at + width, bytes_); at += width) {
      if (base != &array_ || period == 0 || (at - constant.getSExtValue()) % period == 0) slots.push_back(at);
    }
    return slots;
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

bool select_from_private_arrays(Function& function, SelectionGain gain_of) {
  const LoopInfo loops{DominatorTree(function)};
  std::vector<PrivateArray> arrays;
  for (AllocaInst* variable : collect<AllocaInst>(function)) {
    const auto bytes = variable->getAllocationSize(function.getDataLayout());
    if (!bytes || *bytes > longest_array_bytes) continue;
    if (!arrays.emplace_back(*variable, *bytes).is_worth_selecting(loops, gain_of)) arrays.pop_back();
  }
  for (PrivateArray& array : arrays) array.select();
  return !arrays.empty();
}

}  // namespace tenon::compiler
