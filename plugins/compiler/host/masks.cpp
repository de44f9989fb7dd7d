// Keeps masks as whole vectors on a processor that has no mask registers. LLVM would otherwise pack each mask that
// leaves its block into 16-bit lanes, and unpack it at each use.
//
//   %m = phi <8 x i1>;  select %m, ...   =>   %w = phi <8 x i32>;  select (%w < 0), ...
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "common/editing.hpp"
#include "host/lowering.hpp"
#include "host/tiling.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

class MaskWidener {
 public:
  MaskWidener(Type* narrow, Type* wide) : narrow_(narrow), wide_(wide) {}

  void widen(Function& function) {
    std::vector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
      for (Instruction& instruction : *block) {
        if (instruction.getType() == narrow_) masks.push_back(&instruction);
      }
    }
    std::vector<Use*> uses;
    for (Instruction* mask : masks) {
      for (Use& use : mask->uses()) {
        const auto* user = cast<Instruction>(use.getUser());
        const bool stays = !is_logic(*mask) && user->getParent() == mask->getParent();
        if ((!stays || is_shuffle(*user)) && !(user->getType() == narrow_ && is_logic(*user))) uses.push_back(&use);
      }
    }
    for (Instruction* mask : masks) widened_[mask] = make_wide(*mask);
    for (Instruction* mask : masks) {
      if (auto* phi = dyn_cast<PHINode>(mask)) connect(*phi);
    }
    for (Use* use : uses) narrow(*use);
    for (Instruction* mask : masks) {
      if (is_logic(*mask)) replace(*mask, PoisonValue::get(narrow_));
    }
  }

 private:
  static bool is_logic(const Instruction& instruction) {
    return isa<PHINode, SelectInst, FreezeInst>(instruction) || instruction.isBitwiseLogicOp();
  }

  static bool is_shuffle(const Instruction& user) {
    return isa<ShuffleVectorInst>(user) && isa<Constant>(user.getOperand(1));
  }

  void narrow(Use& use) const {
    auto* user = cast<Instruction>(use.getUser());
    IRBuilder<> builder(user);
    Value* mask = wide(use);
    use = builder.CreateIsNeg(mask);
    if (!is_shuffle(*user) || user->getType() == narrow_) return;
    user->replaceAllUsesWith(builder.CreateIsNeg(
        builder.CreateShuffleVector(mask, wide(user->getOperand(1)), cast<ShuffleVectorInst>(user)->getShuffleMask())));
  }

  Value* wide(Value* mask) const {
    return isa<Constant>(mask) ? IRBuilder<>(mask->getContext()).CreateSExt(mask, wide_) : widened_.at(mask);
  }

  Value* make_wide(Instruction& mask) const {
    if (Value* scalar = getSplatValue(&mask)) {
      IRBuilder<> builder(&mask);
      return builder.CreateVectorSplat(cast<VectorType>(wide_)->getElementCount(),
                                       builder.CreateSExt(scalar, wide_->getScalarType()));
    }
    if (!is_logic(mask)) return IRBuilder<>(mask.getNextNode()).CreateSExt(&mask, wide_);
    IRBuilder<> builder(&mask);
    if (isa<PHINode>(mask)) return builder.CreatePHI(wide_, mask.getNumOperands());
    const auto operand = [&](unsigned index) { return wide(mask.getOperand(index)); };
    if (isa<FreezeInst>(mask)) return operand(0);
    if (const auto* logic = dyn_cast<BinaryOperator>(&mask))
      return builder.CreateBinOp(logic->getOpcode(), operand(0), operand(1));
    if (mask.getOperand(0)->getType() != narrow_)
      return builder.CreateSelect(mask.getOperand(0), operand(1), operand(2));
    // Only code generation follows, for which no bits are poison.
    if (PatternMatch::match(&mask, PatternMatch::m_LogicalOr())) return builder.CreateOr(operand(0), operand(2));
    return builder.CreateOr(builder.CreateAnd(operand(0), operand(1)),
                            builder.CreateAnd(builder.CreateNot(operand(0)), operand(2)));
  }

  void connect(PHINode& phi) const {
    for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
      cast<PHINode>(widened_.at(&phi))->addIncoming(wide(value), block);
    }
  }

  Type* narrow_;
  Type* wide_;
  DenseMap<Value*, Value*> widened_;
};

}  // namespace

Type* wide_mask_type(LLVMContext& context, const Tile& tile, const TargetTransformInfo& target) {
  if (tile.lanes == 1 || target.isTypeLegal(FixedVectorType::get(Type::getInt1Ty(context), tile.lanes))) return nullptr;
  return FixedVectorType::get(Type::getIntNTy(context, std::clamp(vector_bits(target) / tile.lanes, 16U, 64U)),
                              tile.lanes);
}

void widen_masks(Function& function, const Tile& tile, const TargetTransformInfo& target) {
  if (Type* wide = wide_mask_type(function.getContext(), tile, target))
    MaskWidener(wide->getWithNewBitWidth(1), wide).widen(function);
}

}  // namespace tenon::compiler::host
