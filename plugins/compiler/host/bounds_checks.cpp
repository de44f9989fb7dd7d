// The part of checked mode that catches stray accesses. Each pointer carries the object that it came from and its
// offset in that, so an access that lands inside a neighbouring object is caught too. All checks share one report.
//
//   load (%x + %i)   =>   if (%i is outside %x) goto report;  load (%x + %i)
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>
#include <cstddef>

#include "common/editing.hpp"
#include "common/places.hpp"
#include "common/program.hpp"
#include "host/failures.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// All are 64-bit integers, so that no assumption about staying in bounds can remove a check.
enum BoundsField : std::uint8_t { offset_field, bytes_field, object_field };
using Bounds = std::array<Value*, 3>;

/// "tile" for the symbols of `__local float tile[]` and `__shared__ float tile[]`, and for an inlined "tile.i2".
std::string source_name(const Value& variable) {
  const std::string symbol = demangle(variable.getName());
  StringRef name = symbol;
  if (const auto scope = name.rfind("::"); scope != StringRef::npos) name = name.drop_front(scope + 2);
  const auto [before, after] = name.split('.');
  return (isa<GlobalVariable>(variable) && !after.empty() ? after.split('.').first : before).str();
}

/// Constant rows of two fields each, which the report looks up by number.
class Table {
 public:
  std::uint64_t add(Constant* first, Constant* second) {
    rows_.push_back(ConstantStruct::getAnon({first, second}));
    return rows_.size() - 1;
  }

  std::array<Value*, 2> load(IRBuilder<>& builder, Value* number) const {
    Type* row = rows_.front()->getType();
    ArrayType* type = ArrayType::get(row, rows_.size());
    auto* table = new GlobalVariable(type, true, GlobalValue::PrivateLinkage, ConstantArray::get(type, rows_));
    builder.GetInsertBlock()->getModule()->insertGlobalVariable(table);
    const auto field = [&](unsigned index) {
      return builder.CreateLoad(row->getStructElementType(index),
                                builder.CreateGEP(row, table, {number, builder.getInt32(index)}));
    };
    return {field(0), field(1)};
  }

 private:
  SmallVector<Constant*> rows_;
};

class Checker {
 public:
  Checker(Function& kernel, const sdk::Signature& signature)
      : kernel_(kernel),
        entry_(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
        status_(status_in_kernel(entry_)),
        report_(BasicBlock::Create(kernel.getContext(), "", &kernel)) {
    for (PHINode*& phi : failure_) phi = IRBuilder<>(report_).CreatePHI(entry_.getInt64Ty(), 0);
    objects_.add(entry_.CreateGlobalString("null"), entry_.getInt64(1));
    for (Argument& parameter : kernel.args()) add_parameter(parameter, signature.parameters[parameter.getArgNo()]);
    for (AllocaInst* variable : collect<AllocaInst>(kernel))
      add_variable(*variable, variable->getAllocatedType(), source_name(*variable));
    for (GlobalVariable& variable : kernel.getParent()->globals()) {
      if (any_of(variable.users(), IsaPred<Instruction>))
        add_variable(variable, variable.getValueType(), source_name(variable));
    }
  }

  void check(Instruction& access) {
    const auto size_of = [&](Type* type) { return entry_.getInt64(kernel_.getDataLayout().getTypeStoreSize(type)); };
    if (isa<LoadInst, StoreInst>(access)) {
      check(access, getLoadStorePointerOperand(&access), size_of(getLoadStoreType(&access)),
            isa<LoadInst>(access) ? "reads" : "writes");
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access)) {
      check(access, access.getOperand(0), size_of(access.getOperand(1)->getType()), "updates");
    } else if (auto* block = dyn_cast<MemIntrinsic>(&access)) {
      if (auto* copy = dyn_cast<MemTransferInst>(block))
        check(access, copy->getRawSource(), copy->getLength(), "reads");
      check(access, block->getRawDest(), block->getLength(), "writes");
    }
  }

  void finish() {
    if (pred_empty(report_)) {
      report_->eraseFromParent();
      return;
    }
    IRBuilder<> builder(report_);
    const auto [offset, bytes, numbers] = failure_;
    const auto [place, verb] = sites_.load(builder, builder.CreateLShr(numbers, 32));
    const auto [name, element] = objects_.load(builder, builder.CreateAnd(numbers, ~0U));
    // The first element that is outside, with the division rounded down.
    Value* first = builder.CreateSelect(builder.CreateIsNeg(offset),
                                        builder.CreateAdd(builder.CreateSub(offset, element), builder.getInt64(1)),
                                        builder.CreateBinaryIntrinsic(Intrinsic::umax, offset, bytes));
    fail_work_item(builder, place, "%s %s[%ld], but %s has %lu elements",
                   {verb, name, builder.CreateSDiv(first, element), name, builder.CreateUDiv(bytes, element)});
  }

 private:
  void add(Value& object, Value* bytes, std::uint64_t element_bytes, const std::string& name) {
    const std::uint64_t number =
        objects_.add(entry_.CreateGlobalString(name), entry_.getInt64(std::max<std::uint64_t>(element_bytes, 1)));
    bounds_[&object] = {entry_.getInt64(0), bytes, entry_.getInt64(number)};
    // Looking at a variable's address would keep it out of registers.
    if (!isa<AllocaInst>(object) || PointerMayBeCaptured(&object, false, true)) reachable_.push_back(&object);
  }

  Value* status_field(Type* type, std::size_t offset) { return load_status_field(entry_, status_, type, offset); }

  void add_parameter(Argument& value, const sdk::Parameter& parameter) {
    if (value.hasByValAttr()) add_variable(value, value.getParamByValType(), parameter.name);
    if (parameter.kind == TENON_PARAMETER_VALUE) return;
    Value* bytes = nullptr;
    if (parameter.kind == TENON_PARAMETER_LOCAL) {
      Value* arguments = entry_.CreateCall(kernel_.getParent()->getOrInsertFunction(arguments_name, entry_.getPtrTy()));
      bytes = load_invariant(entry_, entry_.getInt64Ty(), arguments, parameter.offset);
    } else {
      Value* sizes = status_field(entry_.getPtrTy(), offsetof(tenon_host_status, buffer_bytes));
      bytes = load_invariant(entry_, entry_.getInt64Ty(), sizes, value.getArgNo() * sizeof(std::uint64_t));
    }
    add(value, bytes, parameter.element_size, parameter.name);
  }

  void add_variable(Value& variable, Type* type, const std::string& name) {
    const DataLayout& layout = kernel_.getDataLayout();
    const auto* global = dyn_cast<GlobalVariable>(&variable);
    Value* bytes = global != nullptr && global->isDeclaration() && global->getAddressSpace() == local_space
                       ? status_field(entry_.getInt64Ty(), offsetof(tenon_host_status, local_bytes))
                       : entry_.getInt64(layout.getTypeAllocSize(type));
    while (type->isArrayTy()) type = type->getArrayElementType();
    add(variable, bytes, layout.getTypeAllocSize(type), name);
  }

  static Bounds choose(IRBuilder<>& builder, Value* condition, const Bounds& yes, Bounds no) {
    for (auto [chosen, other] : zip(no, yes)) chosen = builder.CreateSelect(condition, other, chosen);
    return no;
  }

  IRBuilder<> after(Value* pointer) {
    auto* instruction = dyn_cast<Instruction>(pointer);
    return IRBuilder<>(instruction != nullptr ? &**instruction->getInsertionPointAfterDef()
                                              : &*entry_.GetInsertPoint());
  }

  /// A pointer that was read from memory belongs to the object that it points into, or else ends. Others are trusted,
  /// unless they are null.
  Bounds look_up(Value* pointer) {
    IRBuilder<> builder = after(pointer);
    Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    Bounds found{address, builder.CreateSExt(builder.CreateIsNotNull(address), builder.getInt64Ty()),
                 builder.getInt64(0)};
    for (const auto comparison : {CmpInst::ICMP_EQ, CmpInst::ICMP_ULT}) {
      for (Value* object : reachable_) {
        Bounds known = bounds_.at(object);
        known[offset_field] = builder.CreateSub(address, builder.CreatePtrToInt(object, builder.getInt64Ty()));
        found = choose(builder, builder.CreateICmp(comparison, known[offset_field], known[bytes_field]), known, found);
      }
    }
    return found;
  }

  Bounds bounds_of(Value* pointer) {
    if (const auto known = bounds_.find(pointer); known != bounds_.end()) return known->second;
    Bounds result{};
    if (auto* cast = dyn_cast<AddrSpaceCastOperator>(pointer)) {
      result = bounds_of(cast->getPointerOperand());
    } else if (auto* step = dyn_cast<GEPOperator>(pointer)) {
      result = bounds_of(step->getPointerOperand());
      IRBuilder<> builder = after(step);
      result[offset_field] =
          builder.CreateAdd(result[offset_field], emitGEPOffset(&builder, kernel_.getDataLayout(), step, true));
    } else if (auto* select = dyn_cast<SelectInst>(pointer)) {
      const Bounds yes = bounds_of(select->getTrueValue());
      const Bounds no = bounds_of(select->getFalseValue());
      IRBuilder<> builder(select);
      result = choose(builder, select->getCondition(), yes, no);
    } else if (auto* phi = dyn_cast<PHINode>(pointer)) {
      for (Value*& field : result) field = IRBuilder<>(phi).CreatePHI(entry_.getInt64Ty(), 2);
      bounds_[phi] = result;
      for (unsigned edge = 0; edge < phi->getNumIncomingValues(); ++edge) {
        const Bounds incoming = bounds_of(phi->getIncomingValue(edge));
        for (auto [field, value] : zip(result, incoming))
          llvm::cast<PHINode>(field)->addIncoming(value, phi->getIncomingBlock(edge));
      }
    } else {
      result = look_up(pointer);
    }
    return bounds_[pointer] = result;
  }

  void check(Instruction& access, Value* pointer, Value* length, const char* verb) {
    Bounds bounds = bounds_of(pointer);
    IRBuilder<> builder(&access);
    // The number of offsets at which an access of this length fits.
    Value* places = builder.CreateBinaryIntrinsic(
        Intrinsic::usub_sat, bounds[bytes_field],
        builder.CreateSub(builder.CreateZExt(length, builder.getInt64Ty()), builder.getInt64(1)));
    Value* outside =
        builder.CreateAnd(builder.CreateICmpUGE(bounds[offset_field], places), builder.CreateIsNotNull(length));
    const std::uint64_t site =
        sites_.add(builder.CreateGlobalString(place_of(access)), builder.CreateGlobalString(verb));
    bounds[object_field] = builder.CreateOr(bounds[object_field], site << 32);
    BasicBlock* before = access.getParent();
    SplitBlockAndInsertIfThen(outside, &access, true, MDBuilder(access.getContext()).createUnlikelyBranchWeights(),
                              nullptr, nullptr, report_);
    for (auto [phi, value] : zip(failure_, bounds)) phi->addIncoming(value, before);
  }

  Function& kernel_;
  IRBuilder<> entry_;
  Value* status_;
  BasicBlock* report_;
  std::array<PHINode*, 3> failure_{};  ///< The bounds that failed, with the site's number above the object's.
  Table objects_;                      ///< Name and element size.
  Table sites_;                        ///< Place and verb.
  DenseMap<Value*, Bounds> bounds_;
  SmallVector<Value*> reachable_;  ///< The objects that a pointer in memory can point to.
};

}  // namespace

void check_bounds(Function& kernel, const sdk::Signature& signature) {
  removeUnreachableBlocks(kernel);
  const std::vector<Instruction*> original = collect(kernel);
  // The checker keeps inserting into the entry block, which must therefore never be split.
  kernel.getEntryBlock().splitBasicBlock(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Checker checker(kernel, signature);
  for (Instruction* instruction : original) {
    if (auto* step = dyn_cast<GetElementPtrInst>(instruction)) step->setNoWrapFlags(GEPNoWrapFlags::none());
    checker.check(*instruction);
  }
  checker.finish();
}

}  // namespace tenon::compiler::host
