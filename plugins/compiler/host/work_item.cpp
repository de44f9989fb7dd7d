// Gives a kernel its ids and its argument block as parameters, with all that is promised as constants.
//
//   void k(ptr %y, i32 %n)                 void item(ptr %arguments, ..., i32 %global_x, ...)
//     %i = call @__tenon_global_id(0)  =>    %y = load %arguments;  %n = 1024;  %i = zext %global_x
#include "host/work_item.hpp"

#include <llvm/IR/ConstantRange.h>

#include <algorithm>

#include "common/editing.hpp"
#include "common/program.hpp"
#include "common/variants.hpp"
#include "host/lowering.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// The largest work-group that any host code is asked to run.
constexpr std::uint32_t largest_group = 1U << 16;

Function& declare(Function& kernel, const Launches& launches) {
  LLVMContext& context = kernel.getContext();
  const bool small = launches.target.has(TENON_VARIANT_SMALL);
  SmallVector<Type*> types(parameter_count, Type::getInt32Ty(context));
  for (const auto p : {arguments_parameter, grid_parameter, status_parameter, frame_parameter, next_state_parameter})
    types[p] = PointerType::get(context, 0);
  for (const auto p : {local_variables_parameter, local_arguments_parameter})
    types[p] = PointerType::get(context, local_space);
  types[interior_parameter] = Type::getInt1Ty(context);

  for (unsigned axis = 0; axis < 3; ++axis) {
    types[group_id_parameter + axis] = types[global_id_parameter + axis] = Type::getIntNTy(context, small ? 32 : 64);
  }
  Function& item = *Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                     GlobalValue::ExternalLinkage, "item", kernel.getParent());
  item.addFnAttrs(AttrBuilder(context, kernel.getAttributes().getFnAttrs()));
  // Other work-items reach the same memory, and later passes add accesses of their own.
  for (const auto kind : {Attribute::Memory, Attribute::NoSync}) item.removeFnAttr(kind);
  item.addFnAttr("prefer-vector-width", "512");
  for (Argument& parameter : item.args()) parameter.addAttr(Attribute::NoUndef);
  item.addDereferenceableParamAttr(arguments_parameter, std::max(launches.kernel.argument_bytes, 1U));
  item.addDereferenceableParamAttr(grid_parameter, sizeof(tenon_grid));
  item.addParamAttr(arguments_parameter, Attribute::getWithAlignment(context, Align(TENON_LOCAL_ALIGNMENT)));
  item.addParamAttr(grid_parameter, Attribute::getWithAlignment(context, Align(alignof(tenon_grid))));
  return item;
}

void state_id_ranges(Function& item, const Launches& launches) {
  const auto below = [&](unsigned parameter, std::uint64_t end) {
    const unsigned bits = item.getArg(parameter)->getType()->getIntegerBitWidth();
    item.addParamAttr(parameter,
                      Attribute::get(item.getContext(), Attribute::Range, ConstantRange({bits, 0}, {bits, end})));
  };
  if (launches.lockstep) below(lane_parameter, warp_width);
  const sdk::Target& target = launches.target;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint32_t local = launches.linear ? launches.group_size() : launches.local[axis];
    below(local_id_parameter + axis, local != 0 ? local : largest_group);
    if (!target.has(TENON_VARIANT_SMALL)) continue;
    const std::uint64_t global = target.global[axis] != 0 ? target.global[axis] : TENON_SMALL_LIMIT;
    below(global_id_parameter + axis, target.has(TENON_VARIANT_NO_OFFSET) ? global : TENON_SMALL_LIMIT);
    below(group_id_parameter + axis, sdk::divide_up(global, std::max(launches.local[axis], 1U)));
  }
}

class Ids {
 public:
  Ids(Function& item, const Launches& launches) : item_(item), launches_(launches) {}

  Value* answer(IRBuilder<>& builder, GridQuery query, unsigned axis) const {
    switch (query) {
      case GridQuery::local_id:
        return builder.CreateZExt(local_id(builder, axis), builder.getInt64Ty());
      case GridQuery::lane:
        return builder.CreateZExt(item_.getArg(lane_parameter), builder.getInt64Ty());
      case GridQuery::group_id:
        return builder.CreateZExt(item_.getArg(group_id_parameter + axis), builder.getInt64Ty());
      case GridQuery::global_id: {
        Value* id = item_.getArg(global_id_parameter + axis);
        if (launches_.linear) id = builder.CreateNUWAdd(id, builder.CreateZExt(local_id(builder, axis), id->getType()));
        return builder.CreateZExt(id, builder.getInt64Ty());
      }
      default:
        return grid_size(builder, item_.getArg(grid_parameter), launches_, query, axis);
    }
  }

  /// A linear group runs whole, even the last one of an ungrouped kernel.
  Value* is_work_item(IRBuilder<>& builder) const {
    Value* inside = builder.getTrue();
    for (unsigned axis = 0; axis < 3 && launches_.linear && !launches_.whole_groups; ++axis) {
      Value* position = builder.CreateSub(answer(builder, GridQuery::global_id, axis),
                                          answer(builder, GridQuery::global_offset, axis));
      inside =
          builder.CreateAnd(builder.CreateICmpULT(position, answer(builder, GridQuery::global_size, axis)), inside);
    }
    return inside;
  }

 private:
  Value* local_id(IRBuilder<>& builder, unsigned axis) const {
    if (launches_.local[axis] == 1) return builder.getInt32(0);
    if (!launches_.linear) return item_.getArg(local_id_parameter + axis);
    const auto size = [&](unsigned along) {
      return builder.CreateTrunc(answer(builder, GridQuery::local_size, along), builder.getInt32Ty());
    };
    Value* id = item_.getArg(local_id_parameter);
    for (unsigned inner = 0; inner < axis; ++inner) id = builder.CreateUDiv(id, size(inner));
    return axis == 2 ? id : builder.CreateURem(id, size(axis));
  }

  Function& item_;
  const Launches& launches_;
};

Value* read_argument(IRBuilder<>& builder, Function& item, const Argument& declared, const Launches& launches) {
  const unsigned index = declared.getArgNo();
  const sdk::Parameter& parameter = launches.kernel.parameters[index];
  Value* block = item.getArg(arguments_parameter);
  if (declared.hasByValAttr()) return builder.CreateConstInBoundsGEP1_32(builder.getInt8Ty(), block, parameter.offset);

  Type* type = parameter.kind == TENON_PARAMETER_LOCAL ? builder.getInt64Ty() : declared.getType();
  if (Constant* value = promised_argument(launches.kernel, launches.target, index, type, item.getDataLayout()))
    return value;
  return load_invariant(builder, type, block, parameter.offset);
}

}  // namespace

Launches::Launches(Function& code, const sdk::Signature& signature, const sdk::Target& requested)
    : kernel(signature),
      target(requested),
      local(signature.required_local[0] != 0 ? signature.required_local : requested.local),
      whole_groups(!signature.ungrouped() || requested.has(TENON_VARIANT_WHOLE_GROUPS)),
      lockstep(any_of(instructions(code), needs_lockstep) || !find_waiting_loops(code).empty()) {
  // Short rows would leave most lanes idle, and a warp runs on from one row into the next.
  const bool has_rows = !knows_local() || group_size() > local[0];
  linear = has_rows &&
           (lockstep ? !knows_local() || local[0] % warp_width != 0 : knows_local() && std::ranges::max(local) < 4);
}

std::array<std::uint32_t, 3> Launches::extent() const {
  if (linear && knows_local()) return {group_size(), 1, 1};
  return {local[axes[0]], local[axes[1]], local[axes[2]]};
}

std::array<std::uint32_t, 3> Launches::size_of(const Tile& tile) const {
  std::array<std::uint32_t, 3> size{1, 1, 1};
  if (bundled) return size;
  size[axes[0]] = tile.width();
  size[axes[1]] = tile.rows;
  return size;
}

Value* grid_size(IRBuilder<>& builder, Value* grid, const Launches& launches, GridQuery query, unsigned axis) {
  if (const auto size = promised_size(launches.kernel, launches.target, query, axis)) return builder.getInt64(*size);
  return load_grid_field(builder, grid, query, axis);
}

Function& make_work_item(Function& kernel, const Launches& launches) {
  LLVMContext& context = kernel.getContext();
  Function& item = declare(kernel, launches);
  state_id_ranges(item, launches);
  const Ids ids(item, launches);

  IRBuilder<> builder(BasicBlock::Create(context, "", &item));
  LocalArguments local_memory(item.getArg(local_arguments_parameter));
  SmallVector<Value*> arguments;
  for (const Argument& declared : kernel.args()) {
    Value* value = read_argument(builder, item, declared, launches);
    const bool is_local = launches.kernel.parameters[declared.getArgNo()].kind == TENON_PARAMETER_LOCAL;
    arguments.push_back(is_local ? local_memory.take(builder, value) : value);
  }
  BasicBlock* body = BasicBlock::Create(context, "", &item);
  BasicBlock* done = BasicBlock::Create(context, "", &item);
  builder.CreateCondBr(ids.is_work_item(builder), body, done);
  ReturnInst::Create(context, done);
  builder.SetInsertPoint(body);
  CallInst* call = builder.CreateCall(&kernel, arguments);
  builder.CreateBr(done);
  absorb(call);
  for (CallInst* stand_in : collect<CallInst>(item)) {
    const bool is_status = is_call_to(*stand_in, status_name);
    if (is_status || is_call_to(*stand_in, arguments_name))
      replace(*stand_in, item.getArg(is_status ? status_parameter : arguments_parameter));
  }
  lower_grid_queries(item,
                     [&](IRBuilder<>& at, GridQuery query, unsigned axis) { return ids.answer(at, query, axis); });
  return item;
}

Seeds seeds_of(const Function& item, const Launches& launches, const Tile& tile) {
  constexpr unsigned all_bits = 64;
  if (launches.bundled) return {.along_x = {{item.getArg(lane_parameter), all_bits}}};
  const auto [across, down, third] = launches.axes;
  const std::uint32_t row = launches.extent()[0];
  const unsigned local_zeros = row != 0 && row <= tile.width() ? all_bits : countr_zero(tile.width());
  Seeds seeds{
      .along_x = {{item.getArg(lane_parameter), all_bits}, {item.getArg(local_id_parameter + across), local_zeros}}};
  if (launches.linear) return seeds;
  const bool starts_evenly = row != 0 && launches.target.has(TENON_VARIANT_NO_OFFSET);
  seeds.along_x.emplace_back(item.getArg(global_id_parameter + across),
                             starts_evenly ? std::min<unsigned>(local_zeros, countr_zero(row)) : 0);
  if (tile.rows > 1) {
    seeds.along_y = {item.getArg(row_parameter), item.getArg(local_id_parameter + down),
                     item.getArg(global_id_parameter + down)};
  }
  return seeds;
}

Shapes shapes_in_group(Function& item) {
  Seeds seeds{.along_y = {item.getArg(lane_parameter), item.getArg(row_parameter)}};
  for (unsigned axis = 0; axis < 3; ++axis) {
    append_range(seeds.along_y,
                 std::array{item.getArg(local_id_parameter + axis), item.getArg(global_id_parameter + axis)});
  }
  return {item, seeds, {.lanes = 2, .rows = 2}};
}

void skip_padding(Function& item, const Launches& launches, const Tile& tile) {
  // The ranges were true of work-items only.
  for (Argument& parameter : item.args()) parameter.removeAttr(Attribute::Range);

  LLVMContext& context = item.getContext();
  BasicBlock* body = &item.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(context, "", &item, body));
  SmallVector<Value*> inside;
  for (const auto& [axis, size] : enumerate(launches.size_of(tile))) {
    const std::uint32_t local = launches.linear ? launches.group_size() : launches.local[axis];
    const std::uint64_t global = launches.target.global[axis];
    const bool last_group_fits = launches.whole_groups || launches.linear || (global != 0 && global % size == 0);
    if (size == 1 || (local != 0 && local % size == 0 && last_group_fits)) continue;
    inside.push_back(
        builder.CreateICmpULT(item.getArg(local_id_parameter + axis), item.getArg(extent_parameter + axis)));
  }
  if (inside.empty()) {
    builder.CreateBr(body);
    return;
  }
  BasicBlock* done = BasicBlock::Create(context, "", &item);
  ReturnInst::Create(context, done);
  builder.CreateCondBr(builder.CreateAnd(inside), body, done);
}

}  // namespace tenon::compiler::host
