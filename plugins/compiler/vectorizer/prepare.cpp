// Reduces a work-item's code to what the vectorizer handles: scalars, two-way branches and natural loops.
//
//   %w = bitcast <2 x i16> %v to i32   =>   %w = zext(%v.0) | zext(%v.1) << 16
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "common/editing.hpp"
#include "common/passes.hpp"
#include "common/primitives.hpp"
#include "vectorizer/shapes.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// A bitcast, spelled out in shifts of single elements.
Value* regroup(IRBuilder<>& builder, Value* value, Type* type) {
  const std::uint64_t from = value->getType()->getScalarSizeInBits();
  const std::uint64_t to = type->getScalarSizeInBits();
  Value* result = PoisonValue::get(type);
  for (std::uint64_t start = 0; start < type->getPrimitiveSizeInBits(); start += to) {
    Value* bits = builder.getIntN(to, 0);
    for (std::uint64_t at = start; at < start + to; at += from - (at % from)) {
      Value* piece = value->getType()->isVectorTy() ? builder.CreateExtractElement(value, at / from) : value;
      piece = builder.CreateLShr(builder.CreateBitCast(piece, builder.getIntNTy(from)), at % from);
      bits = builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(piece, bits->getType()), at - start), bits);
    }
    bits = builder.CreateBitCast(bits, type->getScalarType());
    result = type->isVectorTy() ? builder.CreateInsertElement(result, bits, start / to) : bits;
  }
  return result;
}

/// LLVM's scalarizer leaves these, and an unused element must not poison its neighbours.
void expand_vector_bitcast(BitCastInst& cast) {
  if (!cast.getSrcTy()->isVectorTy() && !cast.getDestTy()->isVectorTy()) return;
  IRBuilder<> builder(&cast);
  replace(cast, regroup(builder, builder.CreateFreeze(cast.getOperand(0)), cast.getDestTy()));
}

/// Leaves only uses of the old value.
void expand_exchange_result(ExtractValueInst& field) {
  auto* exchange = dyn_cast<AtomicCmpXchgInst>(field.getAggregateOperand());
  if (exchange == nullptr || field.getIndices()[0] == 0) return;
  IRBuilder<> builder(&field);
  replace(field, builder.CreateICmpEQ(builder.CreateExtractValue(exchange, 0), exchange->getCompareOperand()));
}

void expand_overflow_result(ExtractValueInst& field) {
  const auto* operation = dyn_cast<WithOverflowInst>(field.getAggregateOperand());
  if (operation == nullptr) return;
  IRBuilder<> builder(&field);
  Value* result = builder.CreateBinOp(operation->getBinaryOp(), operation->getLHS(), operation->getRHS());
  if (field.getIndices()[0] == 1) {
    Type* twice = result->getType()->getExtendedType();
    const auto widen = [&](Value* value) { return builder.CreateIntCast(value, twice, operation->isSigned()); };
    Value* exact =
        builder.CreateBinOp(operation->getBinaryOp(), widen(operation->getLHS()), widen(operation->getRHS()));
    result = builder.CreateICmpNE(exact, widen(result));
  }
  replace(field, result);
}

/// Sends structs that meet in a phi or a select through memory, where SROA takes them apart.
void split_aggregates(Function& function) {
  for (SelectInst* select : collect<SelectInst>(function)) {
    if (!select->getType()->isAggregateType()) continue;
    IRBuilder<> builder(select);
    AllocaInst* memory = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(select->getType());
    builder.CreateStore(select->getFalseValue(), memory);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(select->getCondition(), select, false));
    builder.CreateStore(select->getTrueValue(), memory);
    replace(*select, IRBuilder<>(select).CreateLoad(select->getType(), memory));
  }
  for (PHINode* phi : collect<PHINode>(function)) {
    if (phi->getType()->isAggregateType()) DemotePHIToStack(phi);
  }
}

/// Processors move each aligned element of a vector whole, so only the ordering needs more than a volatile access.
void replace_atomicity_by_fences(Instruction& access) {
  auto* load = dyn_cast<LoadInst>(&access);
  auto* store = dyn_cast<StoreInst>(&access);
  const AtomicOrdering ordering = load != nullptr ? load->getOrdering() : store->getOrdering();
  IRBuilder<> after(access.getNextNode());
  if (load != nullptr) {
    load->setAtomic(AtomicOrdering::NotAtomic);
    load->setVolatile(true);
    if (isAcquireOrStronger(ordering)) after.CreateFence(AtomicOrdering::Acquire);
  } else {
    store->setAtomic(AtomicOrdering::NotAtomic);
    store->setVolatile(true);
    if (isReleaseOrStronger(ordering)) IRBuilder<>(store).CreateFence(AtomicOrdering::Release);
    if (ordering == AtomicOrdering::SequentiallyConsistent) after.CreateFence(ordering);
  }
}

/// Memory holds an i24 in three bytes, but a vector of them is packed differently. And shifts take a uchar4 apart more
/// quickly than shuffles do.
void access_as_words(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const unsigned bits = type->getPrimitiveSizeInBits();
  const bool is_odd = type->isIntegerTy() && bits % 8 == 0 && (bits > 64 || !isPowerOf2_32(bits));
  const bool is_narrow =
      type->isVectorTy() && type->getScalarSizeInBits() < 32 && bits % (type->isIntOrIntVectorTy(1) ? 8 : 16) == 0;
  if (!is_odd && !is_narrow) return;
  const unsigned unit = std::min(32U, 1U << countr_zero(bits));
  IRBuilder<> builder(&access);
  auto* pieces = FixedVectorType::get(builder.getIntNTy(unit), bits / unit);
  Value* pointer = getLoadStorePointerOperand(&access);
  const Align alignment = getLoadStoreAlignment(&access);
  Instruction* made = nullptr;
  if (isa<LoadInst>(access)) {
    made = builder.CreateAlignedLoad(pieces, pointer, alignment, access.isVolatile());
    access.replaceAllUsesWith(regroup(builder, made, type));
  } else {
    Value* words = regroup(builder, builder.CreateFreeze(access.getOperand(0)), pieces);
    made = builder.CreateAlignedStore(words, pointer, alignment, access.isVolatile());
  }
  made->copyMetadata(access, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  access.eraseFromParent();
}

/// The same for the narrow fields of a struct that is aligned to a word.
void load_fields_as_words(BasicBlock& block) {
  constexpr std::int64_t word_bytes = 4;
  const DataLayout& layout = block.getDataLayout();
  DenseMap<std::pair<Value*, std::int64_t>, Value*> words;
  for (Instruction& instruction : make_early_inc_range(block)) {
    if (instruction.mayWriteToMemory()) words.clear();
    auto* field = dyn_cast<LoadInst>(&instruction);
    if (field == nullptr || !field->isSimple() ||
        !(field->getType()->isIntegerTy(8) || field->getType()->isIntegerTy(16)))
      continue;
    std::int64_t offset = 0;
    Value* base = GetPointerBaseWithConstantOffset(field->getPointerOperand(), offset, layout);
    const std::int64_t inside = offset & (word_bytes - 1);
    Value*& word = words[{base, offset - inside}];
    IRBuilder<> builder(field);
    if (word == nullptr && inside == 0 && field->getAlign() >= word_bytes &&
        !isa<AllocaInst, GlobalVariable>(getUnderlyingObject(base))) {
      word = builder.CreateAlignedLoad(builder.getInt32Ty(), field->getPointerOperand(), field->getAlign());
      cast<Instruction>(word)->copyMetadata(*field, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    }
    if (word != nullptr && (inside * 8) + field->getType()->getIntegerBitWidth() <= word_bytes * 8) {
      replace(*field, builder.CreateTrunc(builder.CreateLShr(word, inside * 8), field->getType()));
    }
  }
}

/// An index that crosses a phi at 64 bits would take two vectors.
bool narrow_phi(PHINode& phi) {
  const auto* found = find_if(phi.incoming_values(), [](const Value* value) { return isa<SExtInst, ZExtInst>(value); });
  if (!phi.getType()->isIntegerTy(64) || found == phi.op_end()) return false;
  const auto kind = cast<CastInst>(*found)->getOpcode();
  Type* type = cast<CastInst>(*found)->getSrcTy();
  SmallVector<Value*> sources;
  for (Value* value : phi.incoming_values()) {
    const auto* extension = dyn_cast<CastInst>(value);
    const auto* number = dyn_cast<ConstantInt>(value);
    if (extension != nullptr && extension->getOpcode() == kind && extension->getSrcTy() == type) {
      sources.push_back(extension->getOperand(0));
    } else if (number != nullptr && number->getValue().isIntN(type->getIntegerBitWidth() - 1)) {
      sources.push_back(ConstantInt::get(type, number->getZExtValue()));
    } else {
      return false;
    }
  }
  PHINode* narrow = IRBuilder<>(&phi).CreatePHI(type, sources.size());
  for (const auto [source, block] : zip(sources, phi.blocks())) narrow->addIncoming(source, block);
  replace(phi, IRBuilder<>(phi.getParent()->getFirstNonPHI()).CreateCast(kind, narrow, phi.getType()));
  return true;
}

}  // namespace

void prepare_for_vectorizer(Function& function, TargetMachine& machine) {
  Module& module = *function.getParent();
  for (Instruction* instruction : collect(function)) {
    instruction->dropDbgRecords();
    const auto* intrinsic = dyn_cast<IntrinsicInst>(instruction);
    if (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty()) {
      instruction->eraseFromParent();
    } else if (isa<LoadInst, StoreInst>(instruction)) {
      if (instruction->isAtomic()) replace_atomicity_by_fences(*instruction);
      access_as_words(*instruction);
    }
  }
  for (BasicBlock& block : function) load_fields_as_words(block);
  split_aggregates(function);
  run_passes(module, "function(sroa,instsimplify,scalarize)", &machine);
  for (BitCastInst* cast : collect<BitCastInst>(function)) expand_vector_bitcast(*cast);
  run_passes(module, "function(scalarize,instcombine<no-verify-fixpoint>,early-cse,adce)", &machine);
  for (ExtractValueInst* field : collect<ExtractValueInst>(function)) {
    isa<AtomicCmpXchgInst>(field->getAggregateOperand()) ? expand_exchange_result(*field)
                                                         : expand_overflow_result(*field);
  }
  removeUnreachableBlocks(function);
  run_passes(module, "function(dce,lower-switch)", &machine);
  retry_locks_after_release(function);
  // A block may be emitted twice, and all tiles should come to the same copy of a barrier.
  for (CallInst* call : collect<CallInst>(function)) {
    if (!is_call_to(*call, barrier_name)) continue;
    call->getParent()->splitBasicBlock(call);
    call->getParent()->splitBasicBlock(call->getNextNode());
  }
  run_passes(module, "function(fix-irreducible,loop-simplify,lcssa)", &machine);
  if (count_if(collect<PHINode>(function), [](PHINode* phi) { return narrow_phi(*phi); }) > 0) {
    run_passes(module, "function(lcssa,dce)", &machine);
  }
}

bool has_vector_form(const Instruction& instruction) {
  const auto is_scalar = [](const Value* value) { return VectorType::isValidElementType(value->getType()); };
  if (const auto* field = dyn_cast<ExtractValueInst>(&instruction)) return isa<AtomicCmpXchgInst>(field->getOperand(0));
  if (!all_of(instruction.operand_values(), is_scalar)) return false;
  if (isa<LoadInst, StoreInst>(instruction)) {
    const Type* type = getLoadStoreType(const_cast<Instruction*>(&instruction));
    const std::uint64_t bits = instruction.getDataLayout().getTypeSizeInBits(const_cast<Type*>(type));
    return bits >= 8 && bits <= 64 && isPowerOf2_64(bits) && !type->isVectorTy() && !type->isAggregateType();
  }
  if (!is_scalar(&instruction) && !instruction.getType()->isVoidTy() && !isa<AtomicCmpXchgInst>(instruction))
    return false;
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call == nullptr || runs_per_item(*call) || isTriviallyVectorizable(call->getIntrinsicID());
}

std::string vectorizer_obstacle(Function& function, const Shapes& shapes) {
  for (const Instruction& instruction : instructions(function)) {
    const bool is_cloned = shapes.of(&instruction).is_scalar() || isa<FenceInst>(instruction);
    if (is_cloned || instruction.isTerminator() || has_vector_form(instruction)) continue;
    std::string text;
    raw_string_ostream(text) << instruction;
    return text;
  }
  return "";
}

}  // namespace tenon::compiler
