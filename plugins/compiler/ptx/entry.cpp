// Gives a kernel the entry point that tenon_ptx_grid describes.
//
//   void k(ptr addrspace(3) %t)            ptx_kernel void k(i64 %t_bytes, ptr byval(tenon_ptx_grid) %grid)
//     %i = call @__tenon_global_id(0)  =>    %t = @dynamic_local_memory
//                                            %i = (%grid.first_group + ctaid.x) * ntid.x + tid.x + %grid.offset
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <array>
#include <cstddef>

#include "common/passes.hpp"
#include "common/primitives.hpp"
#include "common/program.hpp"
#include "ptx/lowering.hpp"

namespace tenon::compiler::ptx {
using namespace llvm;

namespace {

using Registers = std::array<Intrinsic::ID, 3>;
constexpr Registers thread_index{Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                 Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr Registers block_size{Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                               Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr Registers block_index{Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

class Grid {
 public:
  Grid(Value* parameter, const sdk::Signature& signature) : parameter_(parameter), signature_(signature) {}

  Value* answer(IRBuilder<>& builder, GridQuery query, unsigned axis) const {
    const auto read = [&](const Registers& registers) {
      return builder.CreateZExt(builder.CreateIntrinsic(registers[axis], {}, {}), builder.getInt64Ty());
    };
    switch (query) {
      case GridQuery::local_id:
        return read(thread_index);
      case GridQuery::local_size:
        return signature_.required_local[0] != 0 ? builder.getInt64(signature_.required_local[axis]) : read(block_size);
      case GridQuery::group_id:
        return builder.CreateAdd(
            read(block_index), load_invariant(builder, builder.getInt64Ty(), parameter_,
                                              offsetof(tenon_ptx_grid, first_group) + (axis * sizeof(std::uint64_t))));
      case GridQuery::global_id:
        return builder.CreateAdd(position(builder, axis), answer(builder, GridQuery::global_offset, axis));
      default:
        return load_grid_field(builder, parameter_, query, axis);
    }
  }

  /// Whether the thread is a work-item, rather than padding in the last block of an ungrouped kernel.
  Value* is_inside(IRBuilder<>& builder) const {
    Value* inside = builder.getTrue();
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* size = answer(builder, GridQuery::global_size, axis);
      inside = builder.CreateAnd(builder.CreateICmpULT(position(builder, axis), size), inside);
    }
    return inside;
  }

 private:
  Value* position(IRBuilder<>& builder, unsigned axis) const {
    Value* group = answer(builder, GridQuery::group_id, axis);
    Value* start = builder.CreateMul(group, answer(builder, GridQuery::local_size, axis));
    return builder.CreateAdd(start, answer(builder, GridQuery::local_id, axis));
  }

  Value* parameter_;
  const sdk::Signature& signature_;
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

void make_entry(Function& kernel, const sdk::Signature& signature, unsigned max_registers) {
  LLVMContext& context = kernel.getContext();
  Function& entry = *declare_entry(kernel, signature);
  annotate(entry, "kernel", 1);
  if (max_registers != 0) annotate(entry, "maxnreg", max_registers);
  if (signature.required_local[0] != 0) {
    annotate(entry, "reqntidx", signature.required_local[0]);
    annotate(entry, "reqntidy", signature.required_local[1]);
    annotate(entry, "reqntidz", signature.required_local[2]);
  }

  const Grid grid(entry.getArg(kernel.arg_size()), signature);
  IRBuilder<> builder(BasicBlock::Create(context, "", &entry));
  BasicBlock* body = BasicBlock::Create(context, "", &entry);
  BasicBlock* done = BasicBlock::Create(context, "", &entry);
  builder.CreateCondBr(signature.ungrouped() ? grid.is_inside(builder) : builder.getTrue(), body, done);
  ReturnInst::Create(context, done);

  builder.SetInsertPoint(body);
  LocalArguments local_memory(dynamic_local_memory(*entry.getParent()));
  SmallVector<Value*> arguments;
  for (const sdk::Parameter& parameter : signature.parameters) {
    Value* given = entry.getArg(arguments.size());
    arguments.push_back(parameter.kind == TENON_PARAMETER_LOCAL ? local_memory.take(builder, given) : given);
  }
  // The entry's own copy of a struct serves the kernel.
  for (Argument& parameter : kernel.args()) parameter.removeAttr(Attribute::ByVal);
  CallInst* call = builder.CreateCall(&kernel, arguments);
  builder.CreateBr(done);
  absorb(*call);

  lower_grid_queries(entry,
                     [&](IRBuilder<>& at, GridQuery query, unsigned axis) { return grid.answer(at, query, axis); });
  for (CallInst* barrier : collect<CallInst>(entry)) {
    if (!is_call_to(*barrier, barrier_name)) continue;
    replace(*barrier, IRBuilder<>(barrier).CreateIntrinsic(Intrinsic::nvvm_barrier0, {}, {}));
  }
}

}  // namespace tenon::compiler::ptx
