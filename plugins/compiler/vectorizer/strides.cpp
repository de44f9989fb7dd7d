// The shape of one instruction. Linear arithmetic keeps a stride exactly. Extension, division, clamping and comparison
// keep one for most tiles, under a guard that sends the other tiles to a gather.
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "common/primitives.hpp"
#include "vectorizer/shapes.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

class StrideRule {
 public:
  /// Takes each operand's offset in `lane` for its stride.
  StrideRule(const Instruction& instruction, const Shapes& shapes, const Shape& inherited, unsigned lane)
      : instruction_(instruction), shapes_(shapes), lane_(lane), inherited_(inherited) {}

  [[nodiscard]] Shape apply() const {
    switch (instruction_.getOpcode()) {
      case Instruction::Add:
        return linear(stride(0) + stride(1));
      case Instruction::Sub:
        return linear(stride(0) - stride(1));
      case Instruction::Or:
        return cast<PossiblyDisjointInst>(instruction_).isDisjoint() ? linear(stride(0) + stride(1)) : all_steady();
      case Instruction::Xor:
        return constant() != nullptr && constant()->isMinusOne() ? linear(-stride(0)) : all_steady();
      case Instruction::Mul:
        return constant() != nullptr ? linear(stride(0) * constant()->getSExtValue()) : all_steady();
      case Instruction::Shl:
        return shift_left();
      case Instruction::GetElementPtr:
        return address();
      case Instruction::Freeze:
      case Instruction::Trunc:
      case Instruction::PtrToInt:
      case Instruction::AddrSpaceCast:
        return linear(stride(0));
      case Instruction::IntToPtr:
        return bits(0) == 64 ? linear(stride(0)) : varying();
      case Instruction::SExt:
      case Instruction::ZExt:
        return extension();
      case Instruction::AShr:
      case Instruction::LShr:
        return shift_right();
      case Instruction::SDiv:
      case Instruction::UDiv:
        return by_divisor(Shape::steady, instruction_.getOpcode() == Instruction::SDiv);
      case Instruction::SRem:
      case Instruction::URem:
        return by_divisor(Shape::follows, instruction_.getOpcode() == Instruction::SRem);
      case Instruction::And:
        return bit_mask();
      case Instruction::ICmp:
        return comparison();
      case Instruction::Select:
        return selection();
      default:
        const auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction_);
        return clamp != nullptr ? against_uniform(Shape::follows, clamp->isSigned()) : varying();
    }
  }

 private:
  [[nodiscard]] Shape operand(unsigned index) const { return shapes_.of(instruction_.getOperand(index)); }

  [[nodiscard]] std::uint64_t stride(unsigned index) const { return operand(index).offset(lane_); }
  [[nodiscard]] const ConstantInt* constant() const { return dyn_cast<ConstantInt>(instruction_.getOperand(1)); }
  [[nodiscard]] Shape varying() const { return {.kind = Shape::varying, .by_row = inherited_.by_row}; }

  static unsigned width(const Value* value) {
    return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
  }
  [[nodiscard]] unsigned bits(unsigned index) const { return width(instruction_.getOperand(index)); }

  /// The distance from the first lane to the last.
  [[nodiscard]] std::uint64_t span(unsigned index) const {
    const std::uint64_t step = std::min(stride(index), -stride(index));
    return SaturatingMultiply<std::uint64_t>(step, shapes_.tile().lanes - 1);
  }

  [[nodiscard]] Shape linear(std::uint64_t stride) const {
    Shape shape = inherited_;
    shape.stride = SignExtend64(stride, width(&instruction_));
    shape.may_wrap &= width(&instruction_) > 32;
    shape.kind = shape.stride == 0 && !shape.guarded && !shape.may_wrap ? Shape::uniform : Shape::strided;
    return shape;
  }

  /// A result that needs all bits of its operands.
  [[nodiscard]] Shape tested(std::uint64_t stride, Shape::Test test, bool is_signed, unsigned subject = 0) const {
    if (test != Shape::selected && span(subject) >= (1ULL << (bits(subject) - 1)) && test != Shape::none) {
      return varying();
    }
    return {.kind = Shape::strided,
            .by_row = inherited_.by_row,
            .guarded = inherited_.guarded || inherited_.may_wrap || test != Shape::wide_wrap,
            .may_wrap = test == Shape::wide_wrap,
            .test = test,
            .is_signed = is_signed,
            .subject = static_cast<std::uint8_t>(subject),
            .stride = SignExtend64(stride, width(&instruction_))};
  }

  /// Any operation on values that do not move gives one that does not move.
  [[nodiscard]] Shape all_steady() const {
    const bool steady =
        all_of(instruction_.operand_values(), [&](const Value* v) { return shapes_.of(v).stride == 0; });
    return steady ? tested(0, Shape::none, false) : varying();
  }

  [[nodiscard]] Shape against_uniform(Shape::Test test, bool is_signed) const {
    const unsigned subject = stride(0) != 0 ? 0 : 1;
    if (stride(subject) == 0 || stride(1 - subject) != 0) return all_steady();
    return tested(test == Shape::follows ? stride(subject) : 0, test, is_signed, subject);
  }

  [[nodiscard]] Shape by_divisor(Shape::Test test, bool is_signed) const {
    if (stride(1) != 0 || (constant() != nullptr && constant()->getValue().abs().ule(span(0)))) return varying();
    return against_uniform(test, is_signed);
  }

  [[nodiscard]] Shape shift_left() const {
    if (constant() == nullptr || constant()->uge(bits(0))) return all_steady();
    return linear(stride(0) << constant()->getZExtValue());
  }

  [[nodiscard]] Shape shift_right() const {
    const bool is_signed = instruction_.getOpcode() == Instruction::AShr;
    if (stride(0) == 0 || stride(1) != 0) return all_steady();
    if (constant() == nullptr) return tested(0, Shape::steady, is_signed);
    if (constant()->uge(bits(0))) return varying();
    const auto count = static_cast<unsigned>(constant()->getZExtValue());
    if (static_cast<unsigned>(countr_zero(stride(0))) >= count) {
      const bool is_wide = bits(0) == 64 && count <= 32;
      return tested(operand(0).stride >> count, is_wide ? Shape::wide_wrap : Shape::no_wrap, is_signed);
    }
    return (span(0) >> count) == 0 ? tested(0, Shape::steady, is_signed) : varying();
  }

  [[nodiscard]] Shape bit_mask() const {
    if (stride(0) == 0 || stride(1) != 0) return all_steady();
    if (constant() == nullptr) return tested(stride(0), Shape::follows, false);
    const APInt& mask = constant()->getValue();
    if (mask.isMask() && mask.uge(span(0))) return tested(stride(0), Shape::follows, false);
    if ((~mask).isMask() && (~mask).uge(span(0))) return tested(0, Shape::steady, false);
    return varying();
  }

  [[nodiscard]] Shape extension() const {
    if (stride(0) == 0 || isa<Argument>(instruction_.getOperand(0))) return linear(stride(0));
    return tested(stride(0), bits(0) == 32 ? Shape::wide_wrap : Shape::no_wrap, isa<SExtInst>(instruction_));
  }

  [[nodiscard]] Shape comparison() const {
    const auto& compare = cast<ICmpInst>(instruction_);
    if (compare.getOperand(0)->getType()->isPointerTy()) return varying();
    return against_uniform(compare.isEquality() ? Shape::unequal : Shape::steady, compare.isSigned());
  }

  [[nodiscard]] Shape selection() const {
    if (stride(0) != 0) return varying();
    if (stride(1) == stride(2)) return linear(stride(1));
    if (operand(0).kind == Shape::uniform) return varying();
    // Clamps and wrap-arounds: the tile is most often where the index itself is picked.
    const unsigned subject = stride(1) != 0 ? 1 : 2;
    return stride(3 - subject) == 0 ? tested(stride(subject), Shape::selected, false, subject) : varying();
  }

  [[nodiscard]] Shape address() const {
    const DataLayout& layout = instruction_.getDataLayout();
    std::uint64_t total = stride(0);
    for (auto index = gep_type_begin(instruction_); index != gep_type_end(instruction_); ++index) {
      const Shape shape = shapes_.of(index.getOperand());
      if (shape.kind == Shape::uniform) continue;
      if (width(index.getOperand()) != 64) return varying();
      total += shape.offset(lane_) * index.getSequentialElementStride(layout).getFixedValue();
    }
    return linear(total);
  }

  const Instruction& instruction_;
  const Shapes& shapes_;
  unsigned lane_;
  Shape inherited_;
};

bool is_linear(const Instruction& instruction) {
  if (const auto* sum = dyn_cast<PossiblyDisjointInst>(&instruction)) return sum->isDisjoint();
  const unsigned opcode = instruction.getOpcode();
  if (opcode == Instruction::Mul || opcode == Instruction::Shl) return isa<ConstantInt>(instruction.getOperand(1));
  return opcode == Instruction::Add || opcode == Instruction::Sub ||
         isa<FreezeInst, GetElementPtrInst, AddrSpaceCastInst, TruncInst, SExtInst, ZExtInst>(instruction);
}

/// Linear arithmetic treats each lane's offset as it would a stride.
Shape with_irregular_operand(const Instruction& instruction, const Shapes& shapes, const Shape& inherited) {
  const Shape varying{.kind = Shape::varying, .by_row = inherited.by_row};
  if (!is_linear(instruction)) return varying;
  Shape result = inherited;
  Offsets offsets;
  for (unsigned lane = 0; lane < shapes.tile().width(); ++lane) {
    const Shape shape = StrideRule(instruction, shapes, inherited, lane).apply();
    if (shape.kind == Shape::varying) return varying;
    if (lane == 0 || shape.stride != 0) result = shape;
    offsets.push_back(shape.stride);
  }
  return shapes.with_offsets(result, offsets);
}

std::int64_t element_size(const AllocaInst& variable) {
  Type* type = variable.getAllocatedType();
  while (type->getNumContainedTypes() > 0) type = type->getContainedType(0);
  return static_cast<std::int64_t>(variable.getDataLayout().getTypeAllocSize(type).getFixedValue());
}

bool can_have_stride(const Value* value) {
  const Type* type = value->getType();
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

}  // namespace

bool runs_per_item(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return true;
  return isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory();
}

Shape infer_shape(const Instruction& instruction, const Shapes& shapes) {
  Shape inherited;
  bool is_irregular = false;
  for (const Value* operand : instruction.operand_values()) {
    const Shape shape = shapes.of(operand);
    inherited.kind = std::max(inherited.kind, shape.kind);
    inherited.by_row |= shape.by_row;
    inherited.guarded |= shape.guarded;
    inherited.may_wrap |= shape.may_wrap;
    is_irregular |= !shape.irregular.empty();
  }
  const bool has_rows = shapes.tile().rows > 1;
  if (is_call_to(instruction, ballot_name)) return {.by_row = has_rows};
  if (is_call_to(instruction, shuffle_name)) {
    return {.kind = shapes.of(instruction.getOperand(1)).is_scalar() ? Shape::uniform : Shape::varying,
            .by_row = has_rows};
  }
  // Only estimates meet a private variable. By the time of vectorizing, most lie interleaved in the tile's frame.
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
    return {.kind = Shape::strided, .by_row = has_rows, .stride = element_size(*variable)};
  if (runs_per_item(instruction)) return {.kind = Shape::varying, .by_row = true};
  if (inherited.kind == Shape::uniform) return inherited;
  if (inherited.kind == Shape::varying || !can_have_stride(&instruction)) {
    return {.kind = Shape::varying, .by_row = inherited.by_row};
  }
  if (const auto offsets = offsets_from_low_bits(instruction, shapes)) return shapes.with_offsets(inherited, *offsets);
  return is_irregular ? with_irregular_operand(instruction, shapes, inherited)
                      : StrideRule(instruction, shapes, inherited, 1).apply();
}

}  // namespace tenon::compiler
