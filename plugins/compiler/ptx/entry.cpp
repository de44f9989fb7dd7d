// Gives a kernel the entry point that tenon_ptx_grid describes, with all that is promised as constants.
//
//   void k(ptr addrspace(3) %t)            ptx_kernel void k(i64 %t_bytes, ptr byval(tenon_ptx_grid) %grid)
//     %i = call @__tenon_global_id(0)  =>    %t = @dynamic_local_memory
//                                            %i = (%grid.first_group + ctaid.x) * ntid.x + tid.x + %grid.offset
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

#include <array>
#include <cstddef>
#include <tenon/sdk/grid.hpp>

#include "common/passes.hpp"
#include "common/primitives.hpp"
#include "common/program.hpp"
#include "common/variants.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

constexpr std::uint64_t max_threads = 1024;

using Registers = std::array<Intrinsic::ID, 3>;
constexpr Registers thread_index{Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                 Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr Registers block_size{Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                               Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr Registers block_index{Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

class Grid {
 public:
  Grid(Value* parameter, const sdk::Signature& signature, const sdk::Target& target)
      : parameter_(parameter), signature_(signature), target_(target) {}

  [[nodiscard]] std::optional<std::uint64_t> promised(GridQuery query, unsigned axis) const {
    return promised_size(signature_, target_, query, axis);
  }

  Value* answer(IRBuilder<>& builder, GridQuery query, unsigned axis) const {
    return builder.CreateZExt(compute(builder, query, axis), builder.getInt64Ty());
  }

  /// Whether the thread is a work-item, rather than padding in the last block of an ungrouped kernel.
  Value* is_inside(IRBuilder<>& builder) const {
    Value* inside = builder.getTrue();
    if (!signature_.ungrouped() || target_.has(TENON_VARIANT_WHOLE_GROUPS)) return inside;
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* size = compute(builder, GridQuery::global_size, axis);
      inside = builder.CreateAnd(builder.CreateICmpULT(position(builder, axis), size), inside);
    }
    return inside;
  }

 private:
  /// In 32 bits where those are promised to be enough.
  Value* compute(IRBuilder<>& builder, GridQuery query, unsigned axis) const {
    Type* type = builder.getIntNTy(target_.has(TENON_VARIANT_SMALL) ? 32 : 64);
    const auto read = [&](const Registers& registers, std::uint64_t end) -> Value* {
      if (end == 1) return ConstantInt::get(type, 0);
      CallInst* call = builder.CreateIntrinsic(registers[axis], {}, {});
      call->setMetadata(LLVMContext::MD_range, MDBuilder(builder.getContext()).createRange({32, 0}, {32, end}));
      return builder.CreateZExt(call, type);
    };
    if (const auto size = promised(query, axis)) return ConstantInt::get(type, *size);
    switch (query) {
      case GridQuery::local_id:
        return read(thread_index, promised(GridQuery::local_size, axis).value_or(max_threads));
      case GridQuery::local_size:
        return read(block_size, max_threads + 1);
      case GridQuery::group_id: {
        if (const std::uint64_t groups = most_groups(axis); groups <= sdk::max_cuda_groups[axis])
          return read(block_index, groups);
        Value* first = load_invariant(builder, type, parameter_,
                                      offsetof(tenon_ptx_grid, first_group) + (axis * sizeof(std::uint64_t)));
        return add(builder, read(block_index, sdk::max_cuda_groups[axis]), first);
      }
      case GridQuery::global_id:
        return add(builder, position(builder, axis), compute(builder, GridQuery::global_offset, axis));
      default:
        return builder.CreateTrunc(load_grid_field(builder, parameter_, query, axis), type);
    }
  }

  [[nodiscard]] std::uint64_t most_groups(unsigned axis) const {
    const std::uint64_t limit = target_.has(TENON_VARIANT_SMALL) ? TENON_SMALL_LIMIT : UINT64_MAX;
    return sdk::divide_up(promised(GridQuery::global_size, axis).value_or(limit),
                          promised(GridQuery::local_size, axis).value_or(1));
  }

  Value* add(IRBuilder<>& builder, Value* one, Value* other) const {
    const bool is_small = target_.has(TENON_VARIANT_SMALL);
    return builder.CreateAdd(one, other, "", is_small, is_small);
  }

  Value* position(IRBuilder<>& builder, unsigned axis) const {
    Value* group = compute(builder, GridQuery::group_id, axis);
    Value* start = builder.CreateNUWMul(group, compute(builder, GridQuery::local_size, axis));
    return add(builder, start, compute(builder, GridQuery::local_id, axis));
  }

  Value* parameter_;
  const sdk::Signature& signature_;
  const sdk::Target& target_;
};

Constant* dynamic_local_memory(Module& module) {
  constexpr const char* name = "__tenon_dynamic_local_memory";
  Type* bytes = ArrayType::get(Type::getInt8Ty(module.getContext()), 0);
  return module.getOrInsertGlobal(name, bytes, [&] {
    auto* memory = new GlobalVariable(module, bytes, false, GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                      GlobalValue::NotThreadLocal, local_space);
    memory->setAlignment(Align(TENON_LOCAL_ALIGNMENT));
    return memory;
  });
}

void annotate(Function& entry, StringRef key, unsigned value) {
  LLVMContext& context = entry.getContext();
  Metadata* number = ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
  entry.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(MDNode::get(context, {ValueAsMetadata::get(&entry), MDString::get(context, key), number}));
}

Function* declare_entry(Function& kernel, const sdk::Signature& signature) {
  LLVMContext& context = kernel.getContext();
  Type* word = Type::getInt64Ty(context);
  SmallVector<Type*> types;
  SmallVector<AttributeSet> attributes;
  for (const Argument& parameter : kernel.args()) {
    const bool is_local = signature.parameters[parameter.getArgNo()].kind == TENON_PARAMETER_LOCAL;
    types.push_back(is_local ? word : parameter.getType());
    attributes.push_back(is_local ? AttributeSet() : kernel.getAttributes().getParamAttrs(parameter.getArgNo()));
  }
  types.push_back(PointerType::get(context, generic_space));
  AttrBuilder grid(context);
  grid.addByValAttr(ArrayType::get(word, sizeof(tenon_ptx_grid) / 8)).addAlignmentAttr(8);
  attributes.push_back(AttributeSet::get(context, grid));

  Function* entry = Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                     GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->setAttributes(AttributeList::get(context, kernel.getAttributes().getFnAttrs(), {}, attributes));
  entry->takeName(&kernel);
  return entry;
}

}  // namespace

void make_entry(Function& kernel, const sdk::Signature& signature, const sdk::Source& source,
                const sdk::Target& target) {
  LLVMContext& context = kernel.getContext();
  Function& entry = *declare_entry(kernel, signature);
  annotate(entry, "kernel", 1);
  if (source.max_registers != 0) annotate(entry, "maxnreg", source.max_registers);
  const Grid grid(entry.getArg(kernel.arg_size()), signature, target);
  for (const auto& [axis, key] : enumerate(std::array{"reqntidx", "reqntidy", "reqntidz"})) {
    if (const auto size = grid.promised(GridQuery::local_size, axis)) annotate(entry, key, *size);
  }

  IRBuilder<> builder(BasicBlock::Create(context, "", &entry));
  BasicBlock* body = BasicBlock::Create(context, "", &entry);
  BasicBlock* done = BasicBlock::Create(context, "", &entry);
  builder.CreateCondBr(grid.is_inside(builder), body, done);
  ReturnInst::Create(context, done);

  builder.SetInsertPoint(body);
  LocalArguments local_memory(dynamic_local_memory(*entry.getParent()));
  SmallVector<Value*> arguments;
  for (const sdk::Parameter& parameter : signature.parameters) {
    Argument* slot = entry.getArg(arguments.size());
    if (parameter.kind == TENON_PARAMETER_BUFFER && target.has(TENON_VARIANT_ALIGNED))
      slot->addAttr(Attribute::getWithAlignment(context, Align(TENON_VARIANT_ALIGNMENT)));
    Value* given = promised_argument(signature, target, slot->getArgNo(), slot->getType(), entry.getDataLayout());
    if (given == nullptr) given = slot;
    arguments.push_back(parameter.kind == TENON_PARAMETER_LOCAL ? local_memory.take(builder, given) : given);
  }
  // The entry's own copy of a struct serves the kernel.
  for (Argument& parameter : kernel.args()) parameter.removeAttr(Attribute::ByVal);
  CallInst* call = builder.CreateCall(&kernel, arguments);
  builder.CreateBr(done);
  absorb(call);

  lower_grid_queries(entry,
                     [&](IRBuilder<>& at, GridQuery query, unsigned axis) { return grid.answer(at, query, axis); });
  for (CallInst* barrier : collect<CallInst>(entry)) {
    if (!is_call_to(*barrier, barrier_name)) continue;
    replace(*barrier, IRBuilder<>(barrier).CreateIntrinsic(Intrinsic::nvvm_barrier0, {}, {}));
  }
}

}  // namespace tenon::compiler::ptx
