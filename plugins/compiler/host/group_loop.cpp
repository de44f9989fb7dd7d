// Builds tenon_host_kernel::run around a tile's code.
//
//   for each group from first to end
//     do  for each tile of the group: tile(...)  while some tile waits at a barrier
//
// Where all tiles are known to stop at the same barrier, each barrier leads to a loop over tiles of its own, which
// holds only the code up to the next one.
//
// Scratch memory holds the local variables, then the frames, then the local-memory arguments, with a margin before and
// after each.
#include <llvm/IR/Module.h>

#include "common/editing.hpp"
#include "common/program.hpp"
#include "host/failures.hpp"
#include "host/lowering.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

constexpr std::uint32_t no_state = start_state;
constexpr unsigned tiny_unrolling = 4;
/// Few enough lanes that their lines stay in the cache, and enough rows to use those up.
constexpr unsigned transposed_rows = 32;

class GroupLoop {
 public:
  GroupLoop(const TileCode& code, const Launches& launches, Function& run)
      : code_(code), launches_(launches), run_(run), builder_(BasicBlock::Create(run.getContext(), "", &run)) {}

  void build() {
    set(grid_parameter, run_.getArg(0));
    set(arguments_parameter, run_.getArg(1));
    set(status_parameter, run_.getArg(5));
    for (const auto parameter : {lane_parameter, row_parameter}) set(parameter, number(0));
    next_state_ = variable(builder_.getInt32(finished_state));
    set(next_state_parameter, next_state_);
    lay_out_scratch();

    Value* rest = run_.getArg(3);
    for (const unsigned axis : group_order()) {
      groups_[axis] = divide_up(size(GridQuery::global_size, axis), size(GridQuery::local_size, axis));
      group_[axis] = variable(builder_.CreateURem(rest, groups_[axis]));
      rest = builder_.CreateUDiv(rest, groups_[axis]);
    }
    if (code_.queue.step != nullptr) builder_.CreateStore(number(0), queue_length());
    AllocaInst* left = variable(builder_.CreateSub(run_.getArg(4), run_.getArg(3)));
    repeat([&] {
      Value* groups = groups_at_once(read(left));
      run_group();
      step_group(groups);
      builder_.CreateStore(builder_.CreateSub(read(left), groups), left);
      return builder_.CreateIsNotNull(read(left));
    });
    // Stores that went past the cache are ordered by nothing else.
    if (code_.streams) builder_.CreateFence(AtomicOrdering::SequentiallyConsistent);
    builder_.CreateRetVoid();
    if (step_call_ != nullptr) absorb(step_call_);
    absorb(calls_);
  }

 private:
  Value* number(std::uint64_t value) { return builder_.getInt64(value); }
  Value* size(GridQuery query, unsigned axis) { return grid_size(builder_, run_.getArg(0), launches_, query, axis); }
  Value* divide_up(Value* value, Value* divisor) {
    return builder_.CreateAdd(builder_.CreateUDiv(builder_.CreateSub(value, number(1)), divisor), number(1));
  }

  void set(unsigned parameter, Value* value) {
    Type* type = code_.function->getArg(parameter)->getType();
    arguments_[parameter] =
        type->isPointerTy() ? builder_.CreateAddrSpaceCast(value, type) : builder_.CreateTrunc(value, type);
  }

  AllocaInst* variable(Value* initial) {
    AllocaInst* memory =
        IRBuilder<>(&run_.getEntryBlock(), run_.getEntryBlock().begin()).CreateAlloca(initial->getType());
    builder_.CreateStore(initial, memory);
    return memory;
  }
  Value* read(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  /// Runs `body` until it returns false.
  void repeat(function_ref<Value*()> body, unsigned times = 1) {
    BasicBlock* top = BasicBlock::Create(run_.getContext(), "", &run_);
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    Value* again = body();
    BasicBlock* after = BasicBlock::Create(run_.getContext(), "", &run_);
    BranchInst* latch = builder_.CreateCondBr(again, top, after);
    // A tile is already as wide as it should be, but between barriers most of its tests are of the local id alone.
    if (code_.states == 0 || code_.state_offset) set_unrolling(*latch, times);
    builder_.SetInsertPoint(after);
  }

  /// The range is not empty.
  void count(Value* begin, Value* end, std::uint64_t step, function_ref<void(Value*)> body, unsigned unrolled = 1) {
    AllocaInst* counter = variable(begin);
    repeat(
        [&] {
          Value* index = read(counter);
          body(index);
          Value* next = builder_.CreateNUWAdd(index, number(step));
          builder_.CreateStore(next, counter);
          return builder_.CreateICmpULT(next, end);
        },
        unrolled);
  }

  void lay_out_scratch() {
    Value* variables = builder_.CreateInBoundsPtrAdd(run_.getArg(2), number(margin_bytes));
    frames_ = builder_.CreateInBoundsPtrAdd(variables, number(code_.local_variables.size() + margin_bytes));
    Value* own_bytes = number(code_.frame.size());
    Value* tiles = number(1);
    if (code_.states != 0) {
      for (const auto [extent, step] : zip(whole_extent(), launches_.size_of(code_.tile))) {
        tiles = builder_.CreateMul(tiles, divide_up(extent, number(step)));
      }
    }
    set(local_variables_parameter, variables);
    set(local_arguments_parameter,
        builder_.CreateInBoundsPtrAdd(frames_,
                                      builder_.CreateAdd(builder_.CreateMul(tiles, own_bytes), number(margin_bytes))));
  }

  std::array<Value*, 3> whole_extent() {
    const auto local = [&](unsigned axis) { return size(GridQuery::local_size, axis); };
    if (!launches_.linear) return {local(0), local(1), local(2)};
    return {builder_.CreateMul(builder_.CreateMul(local(0), local(1)), local(2)), number(1), number(1)};
  }

  /// A group that waits for others counts on those of lower number having started.
  [[nodiscard]] std::array<unsigned, 3> group_order() const {
    return code_.groups_may_wait ? std::array{0U, 1U, 2U} : launches_.axes;
  }

  /// A bundle stays within one row of groups.
  Value* groups_at_once(Value* left) {
    Value* groups = number(1);
    if (launches_.bundled) {
      groups = builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, builder_.CreateSub(groups_[0], read(group_[0])));
      groups = builder_.CreateBinaryIntrinsic(Intrinsic::umin, groups, number(code_.tile.width()));
    }
    set(last_group_parameter, builder_.CreateAdd(read(group_[0]), builder_.CreateSub(groups, number(1))));
    return groups;
  }

  void step_group(Value* carry) {
    for (const unsigned axis : group_order()) {
      Value* next = builder_.CreateAdd(read(group_[axis]), carry);
      Value* wraps = builder_.CreateICmpEQ(next, groups_[axis]);
      builder_.CreateStore(builder_.CreateSelect(wraps, number(0), next), group_[axis]);
      carry = builder_.CreateZExt(wraps, next->getType());
    }
  }

  void run_group() {
    extent_ = whole_extent();
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* start = builder_.CreateNUWMul(read(group_[axis]), size(GridQuery::local_size, axis));
      if (!launches_.whole_groups && !launches_.linear) {
        Value* left = builder_.CreateSub(size(GridQuery::global_size, axis), start);
        extent_[axis] = builder_.CreateBinaryIntrinsic(Intrinsic::umin, extent_[axis], left);
      }
      origin_[axis] = builder_.CreateAdd(start, size(GridQuery::global_offset, axis));
      set(group_id_parameter + axis, read(group_[axis]));
      set(extent_parameter + axis, extent_[axis]);
    }

    code_.state_offset ? run_rounds() : run_states();
  }

  /// While any tile yields, those at a barrier stay there.
  void run_rounds() {
    const bool has_yields = code_.barriers < code_.states;
    const auto is_below = [&](Value* state, std::uint32_t end) {
      return builder_.CreateICmpULT(state, builder_.getInt32(end));
    };
    const auto note = [&](AllocaInst* any, Value* holds) {
      builder_.CreateStore(builder_.CreateOr(read(any), holds), any);
    };
    Value* finished = builder_.getInt32(finished_state);
    AllocaInst* starting = variable(builder_.getTrue());
    AllocaInst* yielding = variable(builder_.getFalse());
    repeat([&] {
      Value* is_first_round = read(starting);
      Value* follows_yield = read(yielding);
      for (AllocaInst* flag : {starting, yielding}) builder_.CreateStore(builder_.getFalse(), flag);
      AllocaInst* waiting = variable(builder_.getFalse());
      first_state_ = variable(builder_.getInt32(no_state));
      run_tiles([&](Value* frame) {
        Value* slot = builder_.CreateInBoundsPtrAdd(frame, number(*code_.state_offset));
        Value* state = builder_.CreateSelect(is_first_round, builder_.getInt32(start_state),
                                             builder_.CreateLoad(builder_.getInt32Ty(), slot));
        Value* stays =
            has_yields ? builder_.CreateAnd(follows_yield, is_below(state, code_.barriers)) : builder_.getFalse();
        run_tile(builder_.CreateSelect(stays, finished, state));
        state = builder_.CreateSelect(stays, state, read(next_state_));
        builder_.CreateStore(state, slot);
        Value* is_live = builder_.CreateICmpNE(state, finished);
        Value* yields = has_yields ? builder_.CreateAnd(is_live, builder_.CreateNot(is_below(state, code_.barriers)))
                                   : builder_.getFalse();
        note(waiting, is_live);
        note(yielding, yields);
        if (code_.is_checked) check_barrier(builder_.CreateSelect(yields, finished, state));
      });
      if (code_.queue.step != nullptr) empty_queue();
      if (has_yields) return_if(should_stop(builder_, run_.getArg(5)), [] {});
      return read(waiting);
    });
  }

  Value* queue_length() {
    return builder_.CreateInBoundsPtrAdd(arguments_[local_variables_parameter], number(code_.queue.offset));
  }

  /// Those who have stayed long are likely to stay longer, so each pass runs more iterations than the last.
  void empty_queue() {
    const auto read_length = [&] { return builder_.CreateLoad(builder_.getInt64Ty(), queue_length()); };
    AllocaInst* iterations = variable(number(1));
    repeat([&] {
      Value* length = read_length();
      builder_.CreateStore(number(0), queue_length());
      auto arguments = arguments_;
      const auto narrow = [&](Value* value) { return builder_.CreateTrunc(value, builder_.getInt32Ty()); };
      // These belong to a tile of the group.
      for (unsigned parameter = frame_parameter; parameter < parameter_count; ++parameter) {
        if (!is_same_in_group(parameter))
          arguments[parameter] = Constant::getNullValue(arguments[parameter]->getType());
      }
      arguments[Queue::length] = narrow(length);
      arguments[Queue::iterations] = narrow(read(iterations));
      count(number(0), length, code_.tile.width(), [&](Value* index) {
        arguments[Queue::index] = narrow(index);
        step_call_ = builder_.CreateCall(code_.queue.step, arguments);
      });
      Value* more = builder_.CreateAdd(builder_.CreateLShr(read(iterations), 2), number(1));
      builder_.CreateStore(builder_.CreateAdd(read(iterations), more), iterations);
      return builder_.CreateIsNotNull(read_length());
    });
  }

  void run_states() {
    BasicBlock* finished = BasicBlock::Create(run_.getContext(), "", &run_);
    SmallVector<BasicBlock*> starts(code_.states);
    for (BasicBlock*& start : starts) start = BasicBlock::Create(run_.getContext(), "", &run_);
    const auto run_from = [&](std::uint32_t state) {
      run_tiles([&](Value* /*frame*/) { run_tile(builder_.getInt32(state)); });
      SwitchInst* dispatch = builder_.CreateSwitch(read(next_state_), finished);
      for (const auto& [next, start] : enumerate(starts)) dispatch->addCase(builder_.getInt32(next), start);
    };
    run_from(start_state);
    for (const auto& [state, start] : enumerate(starts)) {
      builder_.SetInsertPoint(start);
      run_from(state);
    }
    builder_.SetInsertPoint(finished);
  }

  void run_tiles(function_ref<void(Value* frame)> body) {
    AllocaInst* next_frame = variable(frames_);
    loop_over_tiles(2, [&] {
      Value* frame = read(next_frame);
      set(frame_parameter, frame);
      body(frame);
      if (code_.states != 0)
        builder_.CreateStore(builder_.CreateInBoundsPtrAdd(frame, number(code_.frame.size())), next_frame);
    });
  }

  void loop_over_tiles(int level, function_ref<void()> body) {
    if (level < 0) {
      body();
      return;
    }
    const unsigned axis = launches_.axes[level];
    count(
        number(0), extent_[axis], launches_.size_of(code_.tile)[axis],
        [&](Value* id) {
          set(local_id_parameter + axis, id);
          set(global_id_parameter + axis, launches_.linear ? origin_[axis] : builder_.CreateAdd(origin_[axis], id));
          loop_over_tiles(level - 1, body);
        },
        level == 0 && code_.is_tiny() ? tiny_unrolling : 1);
  }

  void return_if(Value* condition, function_ref<void()> before) {
    BasicBlock* leave = BasicBlock::Create(run_.getContext(), "", &run_);
    BasicBlock* stay = BasicBlock::Create(run_.getContext(), "", &run_);
    builder_.CreateCondBr(condition, leave, stay);
    builder_.SetInsertPoint(leave);
    before();
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(stay);
  }

  Value* describe_state(Value* state) {
    Value* text = builder_.CreateGlobalString("has returned");
    for (const auto& [index, place] : enumerate(code_.barrier_places)) {
      text = builder_.CreateSelect(builder_.CreateICmpEQ(state, builder_.getInt32(index)),
                                   builder_.CreateGlobalString("waits at the barrier at " + place), text);
    }
    return text;
  }

  /// After each round all tiles must stand at one barrier. In CUDA those that have returned do not count.
  void check_barrier(Value* state) {
    Value* first = read(first_state_);
    if (run_.getParent()->getModuleFlag(cuda_flag) != nullptr) {
      state = builder_.CreateSelect(builder_.CreateICmpEQ(state, builder_.getInt32(finished_state)), first, state);
    }
    first = builder_.CreateSelect(builder_.CreateICmpEQ(first, builder_.getInt32(no_state)), state, first);
    builder_.CreateStore(first, first_state_);
    return_if(builder_.CreateICmpNE(first, state), [&] {
      SmallVector<Value*> arguments;
      for (const unsigned ids : {local_id_parameter, group_id_parameter}) {
        for (unsigned axis = 0; axis < 3; ++axis)
          arguments.push_back(builder_.CreateZExt(arguments_[ids + axis], builder_.getInt64Ty()));
      }
      append_range(arguments, std::array{describe_state(state), describe_state(first)});
      report_failure(builder_, run_.getArg(5),
                     "not all work-items reach the same barrier: work-item (%lu, %lu, %lu) of group (%lu, %lu, %lu) "
                     "%s, but an earlier one %s",
                     arguments);
    });
  }

  Value* is_interior() {
    Value* inside = builder_.getTrue();
    for (unsigned axis = 0; code_.interior && axis < 3; ++axis) {
      const std::int64_t first = code_.interior->first[axis];
      const std::int64_t starts = code_.interior->end[axis] - first - launches_.size_of(code_.tile)[axis] + 1;
      Value* id = builder_.CreateZExt(arguments_[global_id_parameter + axis], builder_.getInt64Ty());
      inside = builder_.CreateAnd(
          builder_.CreateICmpULT(builder_.CreateSub(id, number(first)), number(std::max<std::int64_t>(starts, 0))),
          inside);
    }
    return inside;
  }

  void run_tile(Value* state) {
    set(state_parameter, state);
    set(interior_parameter, is_interior());
    calls_.push_back(builder_.CreateCall(code_.function, arguments_));
    if (code_.is_checked || !code_.function->getArg(status_parameter)->use_empty()) {
      return_if(has_failed(builder_, run_.getArg(5)), [] {});
    }
  }

  const TileCode& code_;
  const Launches& launches_;
  Function& run_;
  IRBuilder<> builder_;
  std::array<Value*, parameter_count> arguments_{};
  std::array<Value*, 3> groups_{}, extent_{}, origin_{};
  std::array<AllocaInst*, 3> group_{};
  Value* frames_ = nullptr;

  AllocaInst* first_state_ = nullptr;
  AllocaInst* next_state_ = nullptr;
  SmallVector<CallInst*> calls_;
  CallInst* step_call_ = nullptr;
};

Function& declare_run(const Function& tile, Module& module, const std::string& name) {
  IRBuilder<> types(module.getContext());
  Type* pointer = types.getPtrTy();
  Function& run = *Function::Create(
      FunctionType::get(types.getVoidTy(), {pointer, pointer, pointer, types.getInt64Ty(), types.getInt64Ty(), pointer},
                        false),
      GlobalValue::InternalLinkage, name, module);
  const AttributeList& theirs = tile.getAttributes();
  run.setAttributes(
      AttributeList::get(module.getContext(), theirs.getFnAttrs(), {},
                         {theirs.getParamAttrs(grid_parameter), theirs.getParamAttrs(arguments_parameter)}));
  run.addParamAttr(2, Attribute::getWithAlignment(module.getContext(), Align(TENON_LOCAL_ALIGNMENT)));
  run.setUWTableKind(UWTableKind::Default);
  return run;
}

}  // namespace

Function& export_group_loop(const TileCode& code, const Launches& launches) {
  Module& module = *code.function->getParent();
  Function& run = declare_run(*code.function, module, launches.kernel.symbol);
  GroupLoop(code, launches, run).build();

  IRBuilder<> make(module.getContext());
  std::array<std::uint32_t, TENON_HOST_TALLIES> tallied{};
  std::ranges::transform(code.tallies, tallied.begin(), &Tally::parameter);
  Constant* settle = code.tallies.empty() ? Constant::getNullValue(make.getPtrTy())
                                          : &keep_tallies(run, code.tallies, launches.kernel);
  const std::uint64_t frame = code.frame.size();
  const std::array tile = launches.size_of(code.tile);
  // A linear group touches no more tiles than its rows would.
  Constant* description = ConstantStruct::getAnon(
      {make.getInt32(sizeof(tenon_host_kernel)), make.getInt32(code.cost), &run,
       ConstantDataArray::get(module.getContext(), tile), make.getInt32(launches.axes[0]),
       make.getInt64((4ULL * margin_bytes) + code.local_variables.size() + (code.states != 0 ? 0 : frame)),
       make.getInt64(code.states != 0 ? frame : 0), make.getInt64(code.declared_local_bytes),
       make.getInt64(frame / code.tile.items()), make.getInt32(code.forms),
       make.getInt32(launches.bundled ? code.tile.width() : 1), make.getInt64(code.transposes ? transposed_rows : 0),
       make.getInt32(code.tallies.size()), ConstantDataArray::get(module.getContext(), tallied), settle});
  module.insertGlobalVariable(new GlobalVariable(description->getType(), true, GlobalValue::ExternalLinkage,
                                                 description, TENON_HOST_KERNEL_SYMBOL));
  return run;
}

}  // namespace tenon::compiler::host
