// Makes a tile return at each barrier, and go on from there when it is called again. The group's loop calls every tile
// in turn until all have finished. Coming after the vectorizer, this keeps the shapes of values across barriers, and
// asks nothing of the control flow around them.
//
//   %v = ...                 switch (state)
//   barrier()          =>    start:  frame.v = ...;  next_state = 0;  return
//   use(%v)                  0:      use(frame.v);   next_state = finished;  return
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>

#include "common/editing.hpp"
#include "common/places.hpp"
#include "host/lowering.hpp"
#include "host/recomputing.hpp"
#include "vectorizer/shapes.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

/// How much longer the code may become when each state has a copy of all that it reaches.
constexpr std::size_t most_growth = 3;

/// Where a use needs its value.
Instruction* point_of(const Use& use) {
  auto* phi = dyn_cast<PHINode>(use.getUser());
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

class Splitter {
 public:
  Splitter(TileCode& code, const TargetTransformInfo& target)
      : code_(code), function_(*code.function), wide_mask_(wide_mask_type(function_.getContext(), code.tile, target)) {
    MDBuilder builder(function_.getContext());
    scope_ = MDNode::get(function_.getContext(),
                         builder.createAnonymousAliasScope(builder.createAnonymousAliasScopeDomain()));
  }

  void split(ArrayRef<CallInst*> barriers) {
    for (CallInst* barrier : barriers) {
      resumes_.push_back(barrier->getParent()->splitBasicBlock(barrier));
      if (code_.is_checked) code_.barrier_places.push_back(place_of(*barrier));
      barrier->eraseFromParent();
    }
    for (Instruction* access : collect(function_)) {
      if (!access->mayReadOrWriteMemory()) continue;
      access->setMetadata(LLVMContext::MD_noalias,
                          MDNode::concatenate(access->getMetadata(LLVMContext::MD_noalias), scope_));
    }
    code_.states = resumes_.size();
    carry_values();
    connect();
    if (!code_.moves_together || code_.barriers < code_.states ||
        size_of_states() > most_growth * function_.getInstructionCount()) {
      code_.state_offset = code_.frame.take(sizeof finished_state, sizeof finished_state);
    }
  }

 private:
  Value* slot(IRBuilder<>& builder, std::uint64_t offset) const {
    return builder.CreateInBoundsPtrAdd(function_.getArg(frame_parameter), builder.getInt64(offset));
  }

  /// The blocks that a barrier leads to without passing `definition` again.
  [[nodiscard]] SmallPtrSet<BasicBlock*, 32> reached_without(const BasicBlock& definition) const {
    SmallPtrSet<BasicBlock*, 32> reached;
    for (SmallVector<BasicBlock*> pending(resumes_); !pending.empty();) {
      BasicBlock* block = pending.pop_back_val();
      if (block != &definition && reached.insert(block).second) append_range(pending, successors(block));
    }
    return reached;
  }

  [[nodiscard]] std::size_t size_of_states() const {
    std::size_t size = 0;
    for (BasicBlock* resume : resumes_) {
      for (const BasicBlock* block : depth_first(resume)) size += block->size();
    }
    return size;
  }

  void carry_values() {
    // An address on the stack must be computed again: each state may have a stack of its own.
    const Recomputer recomputer(IsaPred<AllocaInst>, Recomputer::Promises::kept);
    SmallVector<std::pair<Instruction*, SmallVector<Use*>>> saved;
    SmallVector<Use*> recomputed;
    for (BasicBlock& block : function_) {
      const auto reached = reached_without(block);
      for (Instruction& value : block) {
        SmallVector<Use*> uses;
        for (Use& use : value.uses()) {
          if (!isa<AllocaInst>(value) && reached.contains(point_of(use)->getParent())) uses.push_back(&use);
        }
        if (uses.empty() || recomputer.is_cheap(&value)) {
          append_range(recomputed, uses);
        } else {
          saved.emplace_back(&value, uses);
        }
      }
    }
    for (Use* use : recomputed)
      rewrite(*use, [&](IRBuilder<>& builder) { return recomputer.recompute(*use, builder); });
    for (const auto& [value, uses] : saved) save(*value, uses);
  }

  static void rewrite(Use& use, function_ref<Value*(IRBuilder<>&)> make) {
    IRBuilder<> builder(point_of(use));
    Value* value = make(builder);
    if (auto* phi = dyn_cast<PHINode>(use.getUser())) phi->setIncomingValueForBlock(phi->getIncomingBlock(use), value);
    use = value;
  }

  void save(Instruction& value, ArrayRef<Use*> uses) {
    const DataLayout& layout = function_.getDataLayout();
    const bool is_widened = wide_mask_ != nullptr && value.getType() == wide_mask_->getWithNewBitWidth(1);
    Type* type = is_widened ? wide_mask_ : value.getType();
    const Align alignment = std::min(layout.getPrefTypeAlign(type), Align(TENON_LOCAL_ALIGNMENT));
    const std::uint64_t offset = code_.frame.take(layout.getTypeAllocSize(type), alignment.value());
    IRBuilder<> after(value.getParent(), *value.getInsertionPointAfterDef());
    after.CreateAlignedStore(after.CreateSExt(&value, type), slot(after, offset), alignment)
        ->setMetadata(LLVMContext::MD_alias_scope, scope_);
    for (Use* use : uses) {
      rewrite(*use, [&](IRBuilder<>& builder) {
        LoadInst* load = builder.CreateAlignedLoad(type, slot(builder, offset), alignment);
        load->setMetadata(LLVMContext::MD_alias_scope, scope_);
        return is_widened ? builder.CreateIsNeg(load) : load;
      });
    }
  }

  void leave_with(Instruction* terminator, std::uint32_t state) {
    IRBuilder<> builder(terminator);
    builder.CreateStore(builder.getInt32(state), function_.getArg(next_state_parameter));
    builder.CreateRetVoid();
    terminator->eraseFromParent();
  }

  void connect() {
    for (ReturnInst* end : collect<ReturnInst>(function_)) leave_with(end, finished_state);
    LLVMContext& context = function_.getContext();
    BasicBlock* start = &function_.getEntryBlock();
    IRBuilder<> builder(BasicBlock::Create(context, "", &function_, start));
    for (AllocaInst* buffer : collect<AllocaInst>(function_))
      buffer->moveBefore(*builder.GetInsertBlock(), builder.GetInsertPoint());
    BasicBlock* finished = BasicBlock::Create(context, "", &function_);
    leave_with(ReturnInst::Create(context, finished), finished_state);
    SwitchInst* dispatch = builder.CreateSwitch(function_.getArg(state_parameter), finished);
    dispatch->addCase(builder.getInt32(start_state), start);
    for (const auto& [state, resume] : enumerate(resumes_)) {
      leave_with(resume->getSinglePredecessor()->getTerminator(), state);
      dispatch->addCase(builder.getInt32(state), resume);
    }
  }

  TileCode& code_;
  Function& function_;
  Type* wide_mask_;
  MDNode* scope_;
  SmallVector<BasicBlock*> resumes_;
};

}  // namespace

bool reaches_barriers_together(Function& item) {
  const Shapes shapes = shapes_in_group(item);
  const PostDominatorTree post_dominators(item);
  for (BranchInst* branch : collect<BranchInst>(item)) {
    if (branch->isUnconditional() || shapes.of(branch->getCondition()).is_scalar()) continue;
    df_iterator_default_set<BasicBlock*> seen;
    seen.insert(post_dominators.getNode(branch->getParent())->getIDom()->getBlock());
    for (BasicBlock* side : branch->successors()) {
      for (const BasicBlock* block : depth_first_ext(side, seen)) {
        if (any_of(*block, [](const Instruction& call) { return is_call_to(call, barrier_name); })) return false;
      }
    }
  }
  return true;
}

void split_at_barriers(TileCode& code, const Launches& launches, const TargetTransformInfo& target) {
  const auto [width, height, depth] = launches.extent();
  const auto size = launches.size_of(code.tile);
  const bool is_whole_group = width <= size[launches.axes[0]] && height <= size[launches.axes[1]] && depth == 1;
  SmallVector<CallInst*> stops;
  SmallVector<CallInst*> yields;
  for (CallInst* call : collect<CallInst>(*code.function)) {
    if (!is_call_to(*call, barrier_name)) continue;
    if (call->hasFnAttr(yield_mark)) {
      yields.push_back(call);
    } else if (is_whole_group) {
      call->eraseFromParent();
    } else {
      stops.push_back(call);
    }
  }
  code.barriers = stops.size();
  append_range(stops, yields);
  if (!stops.empty()) Splitter(code, target).split(stops);
}

}  // namespace tenon::compiler::host
