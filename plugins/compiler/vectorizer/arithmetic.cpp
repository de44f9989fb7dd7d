// Emits an instruction that touches no memory, in each form that its shape needs. What goes unused is deleted later.
//
//   %c = smin(%x, %n)   =>   %c.first = smin(%x.first, %n)
//                            %c.guard = smin(%x.first + 15, %n) - %c.first == 15
//                            %c.vector = smin(%x.vector, splat %n)
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

#include "common/division.hpp"
#include "vectorizer/values.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

class Arithmetic {
 public:
  Arithmetic(Values& values, Instruction& instruction, const Mask& mask, unsigned part)
      : values_(values),
        builder_(values.builder),
        instruction_(instruction),
        shape_(values.shapes.of(&instruction)),
        mask_(mask),
        part_(part) {}

  Piece emit() {
    Piece piece;
    if (shape_.kind != Shape::varying) piece.first = on_scalars(first_lanes());
    if (shape_.guarded || shape_.may_wrap) add_guards(piece);
    if (!shape_.is_exact()) piece.vector = on_vectors();
    return piece;
  }

 private:
  [[nodiscard]] SmallVector<Value*> first_lanes() const {
    SmallVector<Value*> operands;
    for (Value* operand : instruction_.operand_values()) operands.push_back(values_.first(operand, part_));
    return operands;
  }

  Value* on_scalars(SmallVector<Value*> operands, bool hypothetical = false) {
    const bool is_shared =
        all_of(instruction_.operand_values(), [&](Value* v) { return values_.shapes.of(v).is_scalar(); });
    // What the source promises about an operation holds only for work-items that run it.
    const bool may_be_inactive = hypothetical || (!mask_.empty() && !is_shared);
    if (may_be_inactive && instruction_.isIntDivRem()) {
      std::tie(operands[0], operands[1]) = harmless_operands(builder_, instruction_, operands[0], operands[1]);
    }
    if (const auto* sum = dyn_cast<PossiblyDisjointInst>(&instruction_); may_be_inactive && sum && sum->isDisjoint()) {
      return builder_.CreateAdd(operands[0], operands[1]);
    }
    Instruction* copy = instruction_.clone();
    for (unsigned index = 0; index < operands.size(); ++index) copy->setOperand(index, operands[index]);
    if (may_be_inactive) {
      copy->dropPoisonGeneratingAnnotations();
      copy->dropUBImplyingAttrsAndMetadata();
    }
    return builder_.Insert(copy);
  }

  Value* both(Value* left, Value* right) {
    if (left == nullptr || right == nullptr) return left != nullptr ? left : right;
    return builder_.CreateAnd(left, right);
  }

  void add_guards(Piece& piece) {
    const bool passes_wrap_on = shape_.may_wrap && shape_.test == Shape::none;
    for (Value* operand : instruction_.operand_values()) {
      const Piece theirs = values_.piece(operand, part_);
      piece.guard = both(piece.guard, theirs.guard);
      if (passes_wrap_on) {
        piece.wrap_guard = both(piece.wrap_guard, theirs.wrap_guard);
      } else if (!isa<TruncInst, PtrToIntInst>(instruction_)) {
        piece.guard = both(piece.guard, theirs.wrap_guard);
      }
    }
    Value*& tested = shape_.test == Shape::wide_wrap ? piece.wrap_guard : piece.guard;
    if (shape_.test != Shape::none) tested = both(tested, test(piece.first));
  }

  Value* test(Value* result) {
    SmallVector<Value*> operands = first_lanes();
    if (shape_.test == Shape::selected) return shape_.subject == 1 ? operands[0] : builder_.CreateNot(operands[0]);

    const Shape subject = values_.shapes.of(instruction_.getOperand(shape_.subject));
    const unsigned first = part_ % values_.tile.columns * values_.tile.lanes;
    const auto [least, most] = std::ranges::minmax(to_vector(map_range(
        seq(first, first + values_.tile.lanes), [&](unsigned lane) { return subject.distance(first, lane); })));
    Value* low = values_.advance(operands[shape_.subject], least);
    Value* high = values_.advance(operands[shape_.subject], most);
    // Only wrap-around is tested of irregular offsets, so from here on one of the two is the first lane.
    const std::int64_t span = least + most;
    operands[shape_.subject] = span < 0 ? low : high;
    if (shape_.test == Shape::unequal) {
      return builder_.CreateICmpUGT(builder_.CreateSub(operands[1 - shape_.subject], low),
                                    builder_.CreateSub(high, low));
    }

    Value* holds = builder_.CreateICmp(shape_.is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, low, high);
    if (shape_.test != Shape::follows && shape_.test != Shape::steady) return holds;
    Value* expected = shape_.test == Shape::follows ? values_.advance(result, span) : result;
    holds = both(holds, builder_.CreateICmpEQ(on_scalars(operands, true), expected));
    if (shape_.test == Shape::follows && instruction_.getOpcode() == Instruction::And) {
      holds = both(holds, builder_.CreateIsNull(builder_.CreateAnd(operands[1], values_.advance(operands[1], 1))));
    }
    return holds;
  }

  Value* vector(unsigned index) { return values_.vector(instruction_.getOperand(index), part_); }

  Value* scalar_or_vector(unsigned index) {
    Value* operand = instruction_.getOperand(index);
    return values_.shapes.of(operand).kind == Shape::uniform ? values_.first(operand, part_) : vector(index);
  }

  /// No processor divides vectors of integers, but floating-point division is exact for narrow enough ones.
  Value* divide() {
    const auto opcode = static_cast<Instruction::BinaryOps>(instruction_.getOpcode());
    const unsigned bits = instruction_.getType()->getIntegerBitWidth();
    // Inactive lanes compute with whatever they hold.
    const auto [dividend, divisor] = harmless_operands(builder_, instruction_, vector(0), vector(1));
    if (bits > 32 || isa<Constant>(divisor)) return builder_.CreateBinOp(opcode, dividend, divisor);

    const bool is_signed = is_signed_division(instruction_);
    Type* real = values_.vector_type(bits > 16 ? builder_.getDoubleTy() : builder_.getFloatTy());
    const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
    Value* real_dividend = builder_.CreateCast(to_real, dividend, real);
    Value* ratio = nullptr;
    if (Value* shared = instruction_.getOperand(1); values_.shapes.of(shared).kind == Shape::uniform) {
      // One reciprocal serves all lanes. It is a little too large, so that no whole quotient is rounded down.
      Value* one = ConstantFP::get(real->getScalarType(), bits > 16 ? 1 + 0x1p-50 : 1 + 0x1p-20);
      Value* reciprocal =
          builder_.CreateFDiv(one, builder_.CreateCast(to_real, values_.first(shared, part_), one->getType()));
      ratio = builder_.CreateFMul(real_dividend, values_.splat(reciprocal));
    } else {
      ratio = builder_.CreateFDiv(real_dividend, builder_.CreateCast(to_real, divisor, real));
    }
    Value* quotient =
        builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, ratio, dividend->getType());
    if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
    return builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
  }

  Value* call_intrinsic(const IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    SmallVector<Value*> arguments;
    for (unsigned index = 0; index < call.arg_size(); ++index) {
      const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, index);
      arguments.push_back(stays_scalar ? values_.first(call.getArgOperand(index), part_) : vector(index));
    }
    CallInst* result = builder_.CreateIntrinsic(values_.vector_type(call.getType()), id, arguments);
    result->copyIRFlags(&call);
    return result;
  }

  Value* on_vectors() {
    if (instruction_.isIntDivRem()) return divide();
    if (isa<ExtractValueInst>(instruction_)) return vector(0);
    if (const auto* call = dyn_cast<IntrinsicInst>(&instruction_)) return call_intrinsic(*call);

    Instruction* copy = instruction_.clone();
    copy->dropUnknownNonDebugMetadata();
    copy->mutateType(values_.vector_type(instruction_.getType()));
    for (unsigned index = 0; index < copy->getNumOperands(); ++index) {
      const bool takes_scalar = isa<GetElementPtrInst>(copy) || (isa<SelectInst>(copy) && index == 0);
      copy->setOperand(index, takes_scalar ? scalar_or_vector(index) : vector(index));
    }
    return builder_.Insert(copy);
  }

  Values& values_;
  IRBuilder<>& builder_;
  Instruction& instruction_;
  Shape shape_;
  const Mask& mask_;
  unsigned part_;
};

}  // namespace

void emit_arithmetic(Values& values, Instruction& instruction, const Mask& mask) {
  values.set(&instruction, values.build(values.shapes.of(&instruction), [&](unsigned part) {
    return Arithmetic(values, instruction, mask, part).emit();
  }));
}

}  // namespace tenon::compiler
