// Recursive functions become one function with a stack in private memory, so later passes see only a loop. A frame
// holds where to return to, the function's arrays, and the values that it needs after a call.
//
//   %r = f(%x)   =>   save live values;  top += frame;  stack[top] = 1;  f.x = %x;  goto f
//                     1:  top -= frame;  restore them;  %r = f.result
//   return %y    =>   f.result = %y;  goto stack[top]
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

#include "common/calls.hpp"
#include "common/editing.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// For each thread. A power of two would put the stacks of a vector's lanes in one set of the cache.
constexpr std::uint64_t stack_bytes = 16'000;
constexpr Align frame_alignment = Align::Constant<16>();

std::vector<CallInst*> calls_to_definitions(Function& function) {
  std::vector<CallInst*> calls = collect<CallInst>(function);
  std::erase_if(calls, [](const CallInst* call) { return !calls_a_definition(*call); });
  return calls;
}

bool may_be_used_after(Instruction& value, const CallInst& call, const DominatorTree& dominators) {
  const SmallPtrSet<BasicBlock*, 1> definition{value.getParent()};
  return &value != &call && dominators.dominates(&value, &call) && any_of(value.uses(), [&](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    const auto* phi = dyn_cast<PHINode>(user);
    const BasicBlock* place = phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
    return place != value.getParent() &&
           isPotentiallyReachable(call.getParent()->getSingleSuccessor(), place, &definition);
  });
}

class StackMachine {
 public:
  explicit StackMachine(Function& root)
      : result_(*Function::Create(root.getFunctionType(), GlobalValue::InternalLinkage, "", root.getParent())),
        builder_(add_block()),
        stack_(add_slot(ArrayType::get(builder_.getInt8Ty(), stack_bytes))),
        top_(add_slot(builder_.getInt32Ty())) {
    result_.addFnAttr(Attribute::AlwaysInline);
    result_.setConvergent();
    stack_->setAlignment(frame_alignment);
    builder_.CreateStore(builder_.getInt32(0), top_);
    Value* value = jump(root, SmallVector<Value*>(make_pointer_range(result_.args())));
    value != nullptr ? builder_.CreateRet(value) : builder_.CreateRetVoid();
    while (!pending_.empty()) absorb_copy_of(*pending_.pop_back_val());
  }

  [[nodiscard]] Function& function() const { return result_; }

 private:
  struct Routine {
    BasicBlock* start = nullptr;
    SwitchInst* exit = nullptr;
    SmallVector<AllocaInst*> arguments;
    AllocaInst* result = nullptr;
  };

  BasicBlock* add_block() { return BasicBlock::Create(result_.getContext(), "", &result_); }

  AllocaInst* add_slot(Type* type) {
    return IRBuilder<>(&result_.getEntryBlock(), result_.getEntryBlock().begin()).CreateAlloca(type);
  }

  Value* load(AllocaInst* slot) { return builder_.CreateLoad(slot->getAllocatedType(), slot); }
  Value* past_top(std::int64_t bytes) { return builder_.CreateAdd(load(top_), builder_.getInt32(bytes)); }
  Value* in_frame(std::int64_t offset) { return builder_.CreateInBoundsPtrAdd(stack_, past_top(offset)); }

  std::int64_t reserve(std::int64_t& frame_bytes, const AllocaInst& variable) {
    const auto offset = static_cast<std::int64_t>(alignTo(frame_bytes, variable.getAlign()));
    frame_bytes = offset + static_cast<std::int64_t>(*variable.getAllocationSize(result_.getDataLayout()));
    return offset;
  }

  const Routine& routine_of(Function& function) {
    const auto [place, is_new] = routines_.try_emplace(&function);
    Routine& routine = place->second;
    if (!is_new) return routine;
    pending_.push_back(&function);
    routine.start = add_block();
    for (const Argument& argument : function.args()) routine.arguments.push_back(add_slot(argument.getType()));
    if (!function.getReturnType()->isVoidTy()) routine.result = add_slot(function.getReturnType());
    const IRBuilder<>::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(add_block());
    routine.exit = builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), in_frame(0)), add_block());
    IRBuilder<>(routine.exit->getDefaultDest()).CreateUnreachable();
    return routine;
  }

  /// Enters the function with the frame at the top, goes on in a new block, and gives its result.
  Value* jump(Function& callee, ArrayRef<Value*> arguments) {
    const Routine& routine = routine_of(callee);
    for (const auto& [value, slot] : zip(arguments, routine.arguments)) builder_.CreateStore(value, slot);
    ConstantInt* site = builder_.getInt32(routine.exit->getNumCases());
    builder_.CreateStore(site, in_frame(0));
    builder_.CreateBr(routine.start);
    builder_.SetInsertPoint(add_block());
    routine.exit->addCase(site, builder_.GetInsertBlock());
    return routine.result != nullptr ? load(routine.result) : nullptr;
  }

  /// Returns the bytes that the frame takes so far.
  std::int64_t move_variables_to_frame(Function& body, const Routine& routine) {
    builder_.SetInsertPoint(body.getEntryBlock().begin());
    for (auto [argument, slot] : zip(body.args(), routine.arguments)) {
      Value* value = load(slot);
      if (Type* type = argument.getParamByValType()) {
        Value* copy = builder_.CreateAlloca(type);
        builder_.CreateMemCpy(copy, {}, value, {}, body.getDataLayout().getTypeAllocSize(type));
        value = copy;
      }
      argument.replaceAllUsesWith(value);
    }
    std::int64_t bytes = sizeof(std::int32_t);
    for (Instruction* instruction : collect(body)) {
      instruction->dropDbgRecords();
      if (instruction->isLifetimeStartOrEnd()) {
        instruction->eraseFromParent();
      } else if (auto* variable = dyn_cast<AllocaInst>(instruction); variable && variable->isStaticAlloca()) {
        builder_.SetInsertPoint(variable);
        replace(*variable, in_frame(reserve(bytes, *variable)));
      }
    }
    return bytes;
  }

  void absorb_copy_of(Function& function) {
    const Routine& routine = routine_of(function);
    ValueToValueMapTy copies;
    Function& body = *CloneFunction(&function, copies);
    std::int64_t frame_bytes = move_variables_to_frame(body, routine);

    MapVector<CallInst*, SmallVector<Instruction*>> live;
    for (CallInst* call : calls_to_definitions(body)) {
      call->getParent()->splitBasicBlock(call->getNextNode());
      live.insert({call, {}});
    }
    const DominatorTree dominators(body);
    for (auto& [call, values] : live) {
      for (Instruction& value : instructions(body)) {
        if (may_be_used_after(value, *call, dominators)) values.push_back(&value);
      }
    }
    BasicBlock* entry = &body.getEntryBlock();
    const auto returns = collect<ReturnInst>(body);
    result_.splice(result_.end(), &body);
    body.eraseFromParent();

    DenseMap<Instruction*, std::pair<AllocaInst*, std::int64_t>> homes;
    for (const auto& [call, values] : live) {
      for (Instruction* value : values) {
        if (homes.contains(value)) continue;
        AllocaInst* slot = DemoteRegToStack(*value);
        homes[value] = {slot, reserve(frame_bytes, *slot)};
      }
    }
    frame_bytes = static_cast<std::int64_t>(alignTo(frame_bytes, frame_alignment));
    for (const auto& [call, values] : live) {
      lower_call(*call, frame_bytes, to_vector(map_range(values, [&](Instruction* value) { return homes.at(value); })));
    }
    for (ReturnInst* leave : returns) {
      builder_.SetInsertPoint(leave);
      if (routine.result != nullptr) builder_.CreateStore(leave->getReturnValue(), routine.result);
      builder_.CreateBr(routine.exit->getParent());
      leave->eraseFromParent();
    }

    enter_if_room(routine, *entry, frame_bytes);
  }

  /// Room is left for the next frame's first word, which is written before that frame is checked.
  void enter_if_room(const Routine& routine, BasicBlock& entry, std::int64_t frame_bytes) {
    builder_.SetInsertPoint(routine.start);
    builder_.SetCurrentDebugLocation(entry.getTerminator()->getDebugLoc());
    BasicBlock* overflow = add_block();
    Value* has_room = builder_.CreateICmpULT(past_top(frame_bytes), builder_.getInt32(stack_bytes));
    builder_.CreateCondBr(has_room, &entry, overflow);
    builder_.SetInsertPoint(overflow);
    fail_with(builder_, "recursed past the " + Twine(stack_bytes) + " bytes of its stack");
  }

  void lower_call(CallInst& call, std::int64_t frame_bytes, ArrayRef<std::pair<AllocaInst*, std::int64_t>> saved) {
    BasicBlock* before = call.getParent();
    BasicBlock* after = before->splitBasicBlock(&call);
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    builder_.SetCurrentDebugLocation(call.getDebugLoc());
    for (const auto& [slot, offset] : saved) builder_.CreateStore(load(slot), in_frame(offset));
    builder_.CreateStore(past_top(frame_bytes), top_);
    Value* value = jump(*call.getCalledFunction(), SmallVector<Value*>(call.args()));
    builder_.CreateStore(past_top(-frame_bytes), top_);
    for (const auto& [slot, offset] : saved)
      builder_.CreateStore(builder_.CreateLoad(slot->getAllocatedType(), in_frame(offset)), slot);
    builder_.CreateBr(after);
    if (value != nullptr) call.replaceAllUsesWith(value);
    call.eraseFromParent();
  }

  Function& result_;
  IRBuilder<> builder_;
  AllocaInst* stack_;
  AllocaInst* top_;
  std::map<Function*, Routine> routines_;
  SmallVector<Function*> pending_;
};

}  // namespace

void remove_recursion(Function& kernel) {
  for (CallInst* call : calls_to_definitions(kernel)) {
    call->setCalledFunction(&StackMachine(*call->getCalledFunction()).function());
  }
}

}  // namespace tenon::compiler
