// Checked mode. Each pointer carries the bounds of the object that it came from, so an access that lands inside a
// neighbouring object is caught too. Loops look for a reason to stop now and then.
//
//   load (%x + %i)   =>   if (%x + %i is outside %x's bounds) { fail("reads x[%i] ..."); return }  load (%x + %i)
#include <llvm/Analysis/CFG.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>
#include <cstddef>

#include "common/passes.hpp"
#include "common/places.hpp"
#include "common/program.hpp"
#include "host/failures.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

constexpr std::uint32_t iterations_between_polls = 1U << 14;

/// Addresses are integers here, so that no assumption about staying in bounds can remove a check.
enum BoundsField : std::uint8_t { start_field, bytes_field, element_bytes_field, name_field };
using Bounds = std::array<Value*, 4>;

/// "tile" for the symbols of `__local float tile[]` and `__shared__ float tile[]`, and for an inlined "tile.i2".
std::string source_name(const Value& variable) {
  const std::string symbol = demangle(variable.getName());
  StringRef name = symbol;
  if (const auto scope = name.rfind("::"); scope != StringRef::npos) name = name.drop_front(scope + 2);
  const auto [before, after] = name.split('.');
  return (isa<GlobalVariable>(variable) && !after.empty() ? after.split('.').first : before).str();
}

class Checker {
 public:
  Checker(Function& kernel, const sdk::Signature& signature)
      : kernel_(kernel),
        entry_(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
        status_(status_in_kernel(entry_)) {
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

 private:
  void add(Value& object, Value* bytes, std::uint64_t element_bytes, const std::string& name) {
    bounds_[&object] = {entry_.CreatePtrToInt(&object, entry_.getInt64Ty()), bytes,
                        entry_.getInt64(std::max<std::uint64_t>(element_bytes, 1)), entry_.CreateGlobalString(name)};
    objects_.push_back(&object);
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

  /// A pointer that was read from memory belongs to the object that it points into, or else ends. Others are trusted,
  /// unless they are null.
  Bounds look_up(Value* pointer) {
    auto* instruction = dyn_cast<Instruction>(pointer);
    IRBuilder<> builder(instruction != nullptr ? &**instruction->getInsertionPointAfterDef()
                                               : &*entry_.GetInsertPoint());
    Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    Bounds found{builder.getInt64(0), builder.CreateSExt(builder.CreateIsNotNull(address), builder.getInt64Ty()),
                 builder.getInt64(1), entry_.CreateGlobalString("null")};
    for (const auto comparison : {CmpInst::ICMP_EQ, CmpInst::ICMP_ULT}) {
      for (Value* object : objects_) {
        const Bounds known = bounds_.at(object);
        found = choose(
            builder, builder.CreateICmp(comparison, builder.CreateSub(address, known[start_field]), known[bytes_field]),
            known, found);
      }
    }
    return found;
  }

  Bounds bounds_of(Value* pointer) {
    if (const auto known = bounds_.find(pointer); known != bounds_.end()) return known->second;
    Bounds result{};
    if (isa<GEPOperator, AddrSpaceCastOperator>(pointer)) {
      result = bounds_of(cast<User>(pointer)->getOperand(0));
    } else if (auto* select = dyn_cast<SelectInst>(pointer)) {
      IRBuilder<> builder(select);
      result = choose(builder, select->getCondition(), bounds_of(select->getTrueValue()),
                      bounds_of(select->getFalseValue()));
    } else if (auto* phi = dyn_cast<PHINode>(pointer)) {
      for (auto [index, field] : enumerate(result)) {
        field = IRBuilder<>(phi).CreatePHI(
            index == name_field ? static_cast<Type*>(entry_.getPtrTy()) : entry_.getInt64Ty(), 2);
      }
      bounds_[phi] = result;
      for (unsigned edge = 0; edge < phi->getNumIncomingValues(); ++edge) {
        const Bounds incoming = bounds_of(phi->getIncomingValue(edge));
        for (auto [field, value] : zip(result, incoming))
          cast<PHINode>(field)->addIncoming(value, phi->getIncomingBlock(edge));
      }
    } else {
      result = look_up(pointer);
    }
    return bounds_[pointer] = result;
  }

  void check(Instruction& access, Value* pointer, Value* length, const std::string& verb) {
    const Bounds bounds = bounds_of(pointer);
    IRBuilder<> builder(&access);
    Value* offset = builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), bounds[start_field]);
    // The number of offsets at which an access of this length fits.
    Value* places = builder.CreateBinaryIntrinsic(
        Intrinsic::usub_sat, bounds[bytes_field],
        builder.CreateSub(builder.CreateZExt(length, builder.getInt64Ty()), builder.getInt64(1)));
    Value* outside = builder.CreateAnd(builder.CreateICmpUGE(offset, places), builder.CreateIsNotNull(length));
    Instruction* end =
        SplitBlockAndInsertIfThen(outside, &access, true, MDBuilder(access.getContext()).createUnlikelyBranchWeights());
    builder.SetInsertPoint(end);
    Value* element = bounds[element_bytes_field];
    // The first element that is outside, with the division rounded down.
    Value* first = builder.CreateSelect(builder.CreateIsNeg(offset),
                                        builder.CreateAdd(builder.CreateSub(offset, element), builder.getInt64(1)),
                                        builder.CreateBinaryIntrinsic(Intrinsic::umax, offset, bounds[bytes_field]));
    fail_work_item(builder, access, verb + " %s[%ld], but %s has %lu elements",
                   {bounds[name_field], builder.CreateSDiv(first, element), bounds[name_field],
                    builder.CreateUDiv(bounds[bytes_field], element)});
    end->eraseFromParent();
  }

  Function& kernel_;
  IRBuilder<> entry_;
  Value* status_;
  DenseMap<Value*, Bounds> bounds_;
  SmallVector<Value*> objects_;
};

void poll_in_loops(Function& kernel) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(kernel, back_edges);
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  AllocaInst* counter = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), counter);
  SmallPtrSet<const BasicBlock*, 8> headers;
  for (const auto& [latch, header] : back_edges) {
    if (!headers.insert(header).second) continue;
    Instruction* top = const_cast<BasicBlock*>(header)->getFirstNonPHI();
    builder.SetInsertPoint(top);
    Value* count = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
    builder.CreateStore(count, counter);
    Instruction* polled =
        SplitBlockAndInsertIfThen(builder.CreateIsNull(builder.CreateAnd(count, iterations_between_polls - 1)), top,
                                  false, MDBuilder(kernel.getContext()).createUnlikelyBranchWeights());
    builder.SetInsertPoint(polled);
    Value* status = status_in_kernel(builder);
    Value* stops = builder.CreateCall(
        FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy()}, false),
        load_status_field(builder, status, builder.getPtrTy(), offsetof(tenon_host_status, should_stop)), status);
    ReplaceInstWithInst(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(stops), polled, true),
                        ReturnInst::Create(kernel.getContext()));
  }
}

/// The group's loop compares whole tiles. Inside a warp that runs in lockstep, work-items at different barriers pass
/// them one after the other, so the later ones find that the group has passed more barriers than they have.
void count_barriers(Function& kernel) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto local_variable = [&](Type* type) {
    return new GlobalVariable(*kernel.getParent(), type, false, GlobalValue::InternalLinkage, UndefValue::get(type), "",
                              nullptr, GlobalValue::NotThreadLocal, local_space);
  };
  Type* number = builder.getInt32Ty();
  const std::array<Value*, 2> counts{builder.CreateAlloca(number), local_variable(number)};
  Value* last_place = local_variable(builder.getPtrTy());
  for (Value* count : counts) builder.CreateStore(builder.getInt32(0), count);
  for (CallInst* barrier : collect<CallInst>(kernel)) {
    if (!is_call_to(*barrier, barrier_name)) continue;
    builder.SetInsertPoint(barrier);
    Value* own = builder.CreateLoad(number, counts[0]);
    Instruction* end = SplitBlockAndInsertIfThen(
        builder.CreateICmpNE(own, builder.CreateLoad(number, counts[1], /*isVolatile=*/true)), barrier, true);
    builder.SetInsertPoint(end);
    fail_work_item(builder, *barrier, "waits at a barrier, but others of its group went past the one at %s without it",
                   builder.CreateLoad(builder.getPtrTy(), last_place, /*isVolatile=*/true));
    end->eraseFromParent();
    builder.SetInsertPoint(barrier->getNextNode());
    for (Value* count : counts) builder.CreateStore(builder.CreateAdd(own, builder.getInt32(1)), count);
    builder.CreateStore(builder.CreateGlobalString(place_of(*barrier)), last_place);
  }
}

}  // namespace

void insert_checks(Function& kernel, const Launches& launches) {
  removeUnreachableBlocks(kernel);
  const std::vector<Instruction*> original = collect(kernel);
  // The checker keeps inserting into the entry block, which must therefore never be split.
  kernel.getEntryBlock().splitBasicBlock(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Checker checker(kernel, launches.kernel);
  for (Instruction* instruction : original) {
    if (auto* step = dyn_cast<GetElementPtrInst>(instruction)) step->setNoWrapFlags(GEPNoWrapFlags::none());
    checker.check(*instruction);
  }
  if (launches.lockstep) count_barriers(kernel);
  poll_in_loops(kernel);
}

}  // namespace tenon::compiler::host
