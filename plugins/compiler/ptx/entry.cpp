// Gives a kernel the entry point that tenon_ptx_grid describes, with all that is promised as constants.
//
//   void k(ptr addrspace(3) %t)            ptx_kernel void k(i64 %t_bytes, ptr byval(tenon_ptx_grid) %grid)
//     %i = call @__tenon_global_id(0)  =>    %t = @dynamic_local_memory
//                                            %i = (%grid.first_group + ctaid.x) * ntid.x + tid.x + %grid.offset
//
// A coarsened entry holds the kernel once for each group of a block, and once more for the blocks that run one group.
// Those take the first group and the last, so that tests for the borders of the data fold away in all the others.
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <array>
#include <cstddef>
#include <tenon/sdk/grid.hpp>

#include "common/editing.hpp"
#include "common/primitives.hpp"
#include "common/program.hpp"
#include "common/variants.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

constexpr std::uint64_t max_threads = 1024;

constexpr Registers block_size{Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                               Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr Registers block_index{Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

/// Which of its groups a block runs in one copy of the kernel. Without a part, the block has only one.
struct Placement {
  Coarsening coarsening;
  std::optional<unsigned> part;
};

class Grid {
 public:
  Grid(Value* parameter, const sdk::Signature& signature, const sdk::Target& target, Placement placement = {})
      : parameter_(parameter), signature_(signature), target_(target), placement_(placement) {}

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
          return place(builder, read(block_index, groups), axis);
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

  /// The group of a block, or with the local size as `unit`, the work-item of a thread.
  Value* place(IRBuilder<>& builder, Value* index, unsigned axis, std::uint64_t unit = 1) const {
    const auto& [coarse_axis, factor, blocks] = placement_.coarsening;
    if (axis != coarse_axis || factor == 1) return index;
    const auto number = [&](std::uint64_t value) { return ConstantInt::get(index->getType(), value); };
    if (placement_.part)
      return add(builder, builder.CreateNUWMul(index, number(factor)), number(unit + *placement_.part));
    return builder.CreateSelect(builder.CreateICmpEQ(index, number(blocks)), number(0),
                                add(builder, index, number(blocks * (factor - 1))));
  }

  Value* position(IRBuilder<>& builder, unsigned axis) const {
    if (placement_.part && has_neighbouring_rows(signature_, placement_.coarsening.axis))
      return place(builder, Grid(parameter_, signature_, target_).position(builder, axis), axis, target_.local[axis]);
    Value* group = compute(builder, GridQuery::group_id, axis);
    Value* start = builder.CreateNUWMul(group, compute(builder, GridQuery::local_size, axis));
    return add(builder, start, compute(builder, GridQuery::local_id, axis));
  }

  Value* parameter_;
  const sdk::Signature& signature_;
  const sdk::Target& target_;
  Placement placement_;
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

/// Adds a copy of the kernel's code at the end of a block, and gives the block that follows it.
BasicBlock* append_group(BasicBlock* start, Function& kernel, ArrayRef<Value*> arguments, const Grid& grid) {
  Function& entry = *start->getParent();
  BasicBlock* body = BasicBlock::Create(entry.getContext(), "", &entry);
  BasicBlock* done = BasicBlock::Create(entry.getContext(), "", &entry);
  IRBuilder<> builder(start);
  builder.CreateCondBr(grid.is_inside(builder), body, done);
  builder.SetInsertPoint(body);
  CallInst* call = builder.CreateCall(&kernel, arguments);
  builder.CreateBr(done);
  absorb(call);
  lower_grid_queries(entry,
                     [&](IRBuilder<>& at, GridQuery query, unsigned axis) { return grid.answer(at, query, axis); });
  return done;
}

bool has_local_memory(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    return any_of(instruction.operand_values(), [](const Value* operand) {
      return operand->getType()->isPointerTy() && operand->getType()->getPointerAddressSpace() == local_space;
    });
  });
}

}  // namespace

void make_entry(Function& kernel, const sdk::Signature& signature, const sdk::Source& source, const sdk::Target& target,
                const Coarsening& coarsening) {
  LLVMContext& context = kernel.getContext();
  Function& entry = *declare_entry(kernel, signature);
  annotate(entry, "kernel", 1);
  if (source.max_registers != 0) annotate(entry, "maxnreg", source.max_registers);
  const auto grid = [&](Placement placement) {
    return Grid(entry.getArg(signature.parameters.size()), signature, target, placement);
  };
  for (const auto& [axis, key] : enumerate(std::array{"reqntidx", "reqntidy", "reqntidz"})) {
    if (const auto size = grid({}).promised(GridQuery::local_size, axis)) annotate(entry, key, *size);
  }

  IRBuilder<> builder(BasicBlock::Create(context, "", &entry));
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

  const auto [axis, factor, blocks] = coarsening;
  BasicBlock* single = builder.GetInsertBlock();
  if (factor > 1) {
    BasicBlock* several = BasicBlock::Create(context, "", &entry);
    single = BasicBlock::Create(context, "", &entry);
    Value* block = builder.CreateIntrinsic(block_index[axis], {}, {});
    builder.CreateCondBr(builder.CreateICmpULT(block, builder.getInt32(blocks)), several, single);
    for (unsigned part = 0; part < factor; ++part) {
      if (part > 0 && has_local_memory(kernel)) IRBuilder<>(several).CreateIntrinsic(Intrinsic::nvvm_barrier0, {}, {});
      ValueToValueMapTy copied;
      several = append_group(several, *CloneFunction(&kernel, copied), arguments, grid({coarsening, part}));
    }
    // Otherwise LLVM would merge the last group's code with that for a single group.
    IRBuilder<>(several).CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "", "", true));
    ReturnInst::Create(context, several);
  }
  // The entry's own copy of a struct serves a single group.
  for (Argument& parameter : kernel.args()) parameter.removeAttr(Attribute::ByVal);
  ReturnInst::Create(context, append_group(single, kernel, arguments, grid({coarsening})));

  for (CallInst* barrier : collect<CallInst>(entry)) {
    if (!is_call_to(*barrier, barrier_name)) continue;
    replace(*barrier, IRBuilder<>(barrier).CreateIntrinsic(Intrinsic::nvvm_barrier0, {}, {}));
  }
}

}  // namespace tenon::compiler::ptx
