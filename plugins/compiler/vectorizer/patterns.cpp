// Bit operations on ids. A tile starts at a multiple of its width, so an id is high bits that the whole row shares and
// low bits that are a known constant in each lane. A bit operation treats the two apart.
//
//   id        = h + <0, 1, 2, 3, 4, 5, 6, 7>
//   id & ~1   = h + <0, 0, 2, 2, 4, 4, 6, 6>      id >> 3 and id < 64 are uniform
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "vectorizer/shapes.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

constexpr unsigned deepest_search = 8;

/// What is known of a value in the first lane of a row, even if that lane is inactive.
KnownBits bits_in_first_lane(const Value* value, const Shapes& shapes, const DataLayout& layout, unsigned depth = 0) {
  KnownBits known(value->getType()->getIntegerBitWidth());
  if (shapes.of(value).kind == Shape::uniform) {
    return computeKnownBits(value, layout, 0, nullptr, nullptr, nullptr, /*UseInstrInfo=*/false);
  }
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) known.Zero.setLowBits(std::min(shapes.zero_bits(value), known.getBitWidth()));
  if (instruction == nullptr || depth == deepest_search) return known;

  const auto of = [&](const Value* other) { return bits_in_first_lane(other, shapes, layout, depth + 1); };
  const auto operand = [&](unsigned index) { return of(instruction->getOperand(index)); };
  const auto sum = [](bool adds, const KnownBits& left, const KnownBits& right) {
    return KnownBits::computeForAddSub(adds, false, false, left, right);
  };
  switch (instruction->getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
      return sum(instruction->getOpcode() == Instruction::Add, operand(0), operand(1));
    case Instruction::Or:
      return cast<PossiblyDisjointInst>(instruction)->isDisjoint() ? sum(true, operand(0), operand(1))
                                                                   : operand(0) | operand(1);
    case Instruction::And:
      return operand(0) & operand(1);
    case Instruction::Xor:
      return operand(0) ^ operand(1);
    case Instruction::Mul:
      return KnownBits::mul(operand(0), operand(1));
    case Instruction::Shl:
      return KnownBits::shl(operand(0), operand(1));
    case Instruction::LShr:
      return KnownBits::lshr(operand(0), operand(1));
    case Instruction::Freeze:
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::SExt:
      return operand(0).anyextOrTrunc(known.getBitWidth());
    case Instruction::PHI: {
      BinaryOperator* next = nullptr;
      Value* start = nullptr;
      Value* step = nullptr;
      if (matchSimpleRecurrence(cast<PHINode>(instruction), next, start, step) &&
          next->getOpcode() == Instruction::Add) {
        known.Zero.setLowBits(of(step).countMinTrailingZeros());
        return sum(true, of(start), known);
      }
      return known;
    }
    default:
      return known;
  }
}

/// The low bits of both operands, in each lane.
struct LowBits {
  unsigned count = 0;
  std::array<Offsets, 2> lanes;
};

/// Fails where a lane carries into the bits that are not known.
std::optional<LowBits> low_bits_of(const Instruction& instruction, const Shapes& shapes) {
  LowBits low{.count = instruction.getOperand(0)->getType()->getIntegerBitWidth() - 1};
  std::array<std::uint64_t, 2> firsts{};
  for (const auto& [index, first] : enumerate(firsts)) {
    const KnownBits known = bits_in_first_lane(instruction.getOperand(index), shapes, instruction.getDataLayout());
    low.count = std::min(low.count, (known.Zero | known.One).countr_one());
    first = known.One.getZExtValue();
  }
  const auto mask = maskTrailingOnes<std::uint64_t>(low.count);
  for (const auto& [index, lanes] : enumerate(low.lanes)) {
    for (unsigned lane = 0; lane < shapes.tile().width(); ++lane) {
      const std::uint64_t bits = (firsts[index] & mask) + shapes.of(instruction.getOperand(index)).offset(lane);
      if (bits > mask) return std::nullopt;
      lanes.push_back(static_cast<std::int64_t>(bits));
    }
  }
  return low;
}

std::int64_t combine_low_bits(const Instruction& instruction, std::int64_t left, std::int64_t right) {
  switch (instruction.getOpcode()) {
    case Instruction::And:
      return left & right;
    case Instruction::Or:
      return left | right;
    case Instruction::Xor:
      return left ^ right;
    case Instruction::ICmp:
      return ICmpInst::compare(APInt(64, left), APInt(64, right), cast<ICmpInst>(instruction).getPredicate()) ? 1 : 0;
    default:
      return left >> cast<ConstantInt>(instruction.getOperand(1))->getLimitedValue(63);
  }
}

}  // namespace

std::optional<Offsets> offsets_from_low_bits(const Instruction& instruction, const Shapes& shapes) {
  const bool is_shift = is_contained({Instruction::LShr, Instruction::AShr}, instruction.getOpcode()) &&
                        isa<ConstantInt>(instruction.getOperand(1));
  const auto* sum = dyn_cast<PossiblyDisjointInst>(&instruction);
  if ((!is_shift && !instruction.isBitwiseLogicOp() && !isa<ICmpInst>(instruction)) ||
      (sum != nullptr && sum->isDisjoint())) {
    return std::nullopt;
  }
  for (const Value* operand : instruction.operand_values()) {
    const Type* type = operand->getType();
    if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64 || !shapes.of(operand).is_exact()) return std::nullopt;
  }
  const auto low = low_bits_of(instruction, shapes);
  if (!low) return std::nullopt;

  const std::int64_t first = combine_low_bits(instruction, low->lanes[0][0], low->lanes[1][0]);
  Offsets offsets;
  for (const auto [left, right] : zip(low->lanes[0], low->lanes[1])) {
    offsets.push_back(combine_low_bits(instruction, left, right) - first);
  }
  // The low bits decide a comparison only where the high ones are equal.
  if (isa<ICmpInst>(instruction) && !all_equal(offsets)) return std::nullopt;
  return offsets;
}

}  // namespace tenon::compiler
