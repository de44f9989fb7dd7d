// Emits the instructions of one block. Where several accesses have guards, their addresses are computed first, and one
// test leads to a copy of the block in which all hold.
//
//   if (g) wide(a) else slow(a);  if (h) wide(b) else slow(b)   =>   if (g && h) { wide(a); wide(b) } else { as before
//   }
#include "vectorizer/block.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/primitives.hpp"
#include "vectorizer/memory.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// Adds the block's arithmetic that leads to `value`, operands first. False if it needs more than arithmetic.
bool add_arithmetic(Value* value, const BasicBlock& block, SetVector<Instruction*>& found) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || instruction->getParent() != &block || isa<PHINode>(instruction) ||
      found.contains(instruction))
    return true;
  const bool touches_memory =
      instruction->mayReadOrWriteMemory() && !instruction->hasMetadata(LLVMContext::MD_invariant_load);
  if (touches_memory || (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))) return false;
  if (!all_of(instruction->operand_values(), [&](Value* operand) { return add_arithmetic(operand, block, found); }))
    return false;
  found.insert(instruction);
  return true;
}

}  // namespace

void BlockEmitter::emit_instruction(Instruction& instruction, const Mask& mask) {
  values_.builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  if (isa<FenceInst>(instruction) || is_call_to(instruction, barrier_name)) {
    values_.builder.Insert(instruction.clone());
  } else if (is_call_to(instruction, warp_barrier_name)) {
    // The warp runs in lockstep.
  } else if (is_call_to(instruction, ballot_name)) {
    emit_ballot(values_, instruction, mask);
  } else if (is_call_to(instruction, shuffle_name)) {
    emit_shuffle(values_, instruction);
  } else if (is_call_to(instruction, enqueue_name)) {
    emit_enqueue(values_, instruction, mask);
  } else if (isa<LoadInst, StoreInst>(instruction)) {
    const AccessGroup& group = groups_.of(instruction);
    if (&instruction == (isa<LoadInst>(instruction) ? group.members.front() : group.members.back()).access) {
      Access(values_, group, mask, options_).emit(is_contained(proven_, &group));
    }
  } else if (runs_per_item(instruction)) {
    emit_per_item(values_, instruction, mask);
  } else {
    emit_arithmetic(values_, instruction, mask);
  }
}

void BlockEmitter::emit(BasicBlock& block, const Mask& mask) {
  auto rest = to_vector(make_pointer_range(make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())));
  SetVector<Instruction*> addresses;
  SmallVector<const AccessGroup*> guarded;
  for (Instruction* access : rest) {
    Value* pointer = getLoadStorePointerOperand(access);
    if (!options_.is_tuned || pointer == nullptr || !values_.shapes.of(pointer).guarded) continue;
    const AccessGroup& group = groups_.of(*access);
    if (group.members.front().access == access && !windows_of(group, values_.shapes).empty() &&
        add_arithmetic(pointer, block, addresses)) {
      guarded.push_back(&group);
    }
  }
  if (guarded.size() < 2) {
    for (Instruction* instruction : rest) emit_instruction(*instruction, mask);
    return;
  }
  for (Instruction* instruction : addresses) emit_instruction(*instruction, mask);
  erase_if(rest, [&](Instruction* instruction) { return addresses.contains(instruction); });
  emit_twice(rest, guarded, mask);
}

void BlockEmitter::emit_twice(ArrayRef<Instruction*> code, ArrayRef<const AccessGroup*> guarded, const Mask& mask) {
  SmallVector<Value*> guards;
  for (const AccessGroup* group : guarded) append_range(guards, Access(values_, *group, mask, options_).guards());
  // A later access looks through its address at the values that made it, so direct users do not tell which are needed.
  const auto results = to_vector(make_filter_range(code, [](const Instruction* value) { return !value->use_empty(); }));
  const auto emit_copy = [&](ArrayRef<const AccessGroup*> proven) {
    proven_ = proven;
    for (Instruction* instruction : code) emit_instruction(*instruction, mask);
    SmallVector<Value*> fields;
    for (Instruction* result : results) {
      for (unsigned part = 0; part < values_.tile.parts(); ++part) {
        const bool owns = values_.owner(values_.shapes.of(result), part) == part;
        for (const auto field : Piece::fields) fields.push_back(owns ? values_.piece(result, part).*field : nullptr);
      }
    }
    return fields;
  };
  const SmallVector<Value*> joined = values_.choose(
      values_.builder.CreateAnd(guards), [&] { return emit_copy(guarded); }, [&] { return emit_copy({}); });
  for (const auto& [index, result] : enumerate(results)) {
    values_.set(result,
                values_.build(values_.shapes.of(result), [&, start = index * values_.tile.parts()](unsigned part) {
                  Piece piece;
                  for (const auto& [place, field] : enumerate(Piece::fields))
                    piece.*field = joined[((start + part) * Piece::fields.size()) + place];
                  return piece;
                }));
  }
}

}  // namespace tenon::compiler
