// Keeps the lanes busy in a loop that work-items leave after very different numbers of iterations. Each work-item puts
// what the loop needs in the group's queue, and yields. The loop moves to a function of its own, the step, which the
// group runs on full tiles from the queue until that is empty.
//
//   before();                  item:  before();  enqueue(id, s);  yield();  after(results[id]);
//   do s = f(s);         =>    step:  (id, s) = queue[i];
//   while (p(s));                     do s = f(s); while (p(s) && --iterations);
//   after(s);                         if (p(s)) enqueue(id, s); else results[id] = s;
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/editing.hpp"
#include "common/loops.hpp"
#include "common/variants.hpp"
#include "host/lowering.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler::host {
using namespace llvm;

namespace {

constexpr unsigned word_bits = 32;
constexpr std::uint64_t word_bytes = word_bits / 8;
/// In a smaller group, few tiles would be full.
constexpr unsigned smallest_repacked_group = 32;

using Words = SmallVector<Value*>;

void append_words(IRBuilder<>& builder, Value* value, Words& words) {
  const unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(value->getType());
  Value* number = builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits));
  for (unsigned low = 0; low < bits; low += word_bits)
    words.push_back(builder.CreateZExtOrTrunc(builder.CreateLShr(number, low), builder.getInt32Ty()));
}

Value* join_words(IRBuilder<>& builder, Type* type, function_ref<Value*()> next_word) {
  const unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
  Value* number = builder.getIntN(bits, 0);
  for (unsigned low = 0; low < bits; low += word_bits)
    number =
        builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(next_word(), number->getType()), low), number);
  return builder.CreateBitOrPointerCast(number, type);
}

/// In the step, even values that were the same for a whole tile differ between lanes.
bool can_move(const Loop& loop) {
  return !loop.hasNoExitBlocks() && all_of(loop.blocks(), [](const BasicBlock* block) {
    return all_of(*block, [](const Instruction& instruction) {
      const bool is_call = isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory();
      return instruction.isTerminator() || (!is_call && has_vector_form(instruction));
    });
  });
}

/// The longest of the outermost divergent loops.
Loop* find_uneven_loop(const Shapes& shapes) {
  Loop* longest = nullptr;
  for (SmallVector<Loop*> pending(shapes.loops().begin(), shapes.loops().end()); !pending.empty();) {
    Loop* loop = pending.pop_back_val();
    if (shapes.is_rare(loop->getHeader())) continue;
    if (!shapes.is_divergent(loop) || !can_move(*loop)) {
      append_range(pending, *loop);
    } else if (longest == nullptr || size_of(*loop) > size_of(*longest)) {
      longest = loop;
    }
  }
  return longest;
}

class Repacker {
 public:
  Repacker(Function& item, const Loop& loop, const Launches& launches, Layout& scratch)
      : item_(item),
        loop_(loop),
        before_(*loop.getLoopPreheader()),
        latch_(*loop.getLoopLatch()),
        launches_(launches),
        scratch_(scratch),
        step_(*Function::Create(item.getFunctionType(), item.getLinkage(), "step", item.getParent())),
        queue_(scratch.take(0, cache_line)),
        column_bytes_(sdk::round_up<std::uint64_t>(launches.group_size() * word_bytes, cache_line) + cache_line),
        taking_(item.getContext()) {}

  Queue repack() {
    step_.setAttributes(item_.getAttributes());
    for (Argument& parameter : step_.args()) parameter.removeAttr(Attribute::Range);
    IRBuilder<> builder(before_.getTerminator());
    start_step();
    Value* id = place_in_group(builder);
    place_ = inside(id);
    move_loop();
    limit_iterations();
    scratch_.take(cache_line + (columns_ * column_bytes_), cache_line);
    store_results();

    enqueue(builder, item_, entering_);
    emit_yield(builder);
    load_results(builder, id);
    return {&step_, queue_};
  }

 private:
  BasicBlock* new_block(Function& function) const { return BasicBlock::Create(item_.getContext(), "", &function); }

  static Value* in_scratch(IRBuilder<>& builder, std::uint64_t offset) {
    Function& function = *builder.GetInsertBlock()->getParent();
    return builder.CreateInBoundsPtrAdd(function.getArg(local_variables_parameter), builder.getInt64(offset));
  }

  static Value* word_at(IRBuilder<>& builder, std::uint64_t offset, Value* index, std::uint64_t stride) {
    Value* start = in_scratch(builder, offset);
    Value* wide = builder.CreateZExt(index, builder.getInt64Ty());
    return builder.CreateInBoundsPtrAdd(start, builder.CreateMul(wide, builder.getInt64(stride)));
  }

  Value* place_in_group(IRBuilder<>& builder) const {
    Value* place = item_.getArg(local_id_parameter + launches_.axes[0]);
    const auto extent = launches_.extent();
    for (unsigned level = 1, stride = extent[0]; level < 3; stride *= extent[level++]) {
      Value* id = item_.getArg(local_id_parameter + launches_.axes[level]);
      if (extent[level] > 1) place = builder.CreateAdd(place, builder.CreateMul(id, builder.getInt32(stride)));
    }
    return place;
  }

  void start_step() {
    IRBuilder<> builder(new_block(step_));
    taking_.SetInsertPoint(new_block(step_));
    done_ = new_block(step_);
    builder.CreateCondBr(builder.CreateICmpULT(step_.getArg(Queue::index), step_.getArg(Queue::length)),
                         taking_.GetInsertBlock(), done_);
    ReturnInst::Create(item_.getContext(), done_);
    taking_.SetInsertPoint(taking_.CreateBr(loop_.getHeader()));
  }

  /// Gives the value columns in the queue.
  Value* carry(Value* entering) {
    entering_.push_back(entering);
    staying_.push_back(join_words(taking_, entering->getType(), [&] {
      const std::uint64_t column = queue_ + cache_line + (columns_++ * column_bytes_);
      return taking_.CreateLoad(taking_.getInt32Ty(), word_at(taking_, column, step_.getArg(Queue::index), word_bytes));
    }));
    return staying_.back();
  }

  bool is_shared(const Value* value) {
    if (const auto* parameter = dyn_cast<Argument>(value)) return is_same_in_group(parameter->getArgNo());
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return true;
    if (const auto known = shared_.find(value); known != shared_.end()) return known->second;
    const bool is_pure =
        !isa<PHINode, FreezeInst>(instruction) &&
        (!instruction->mayReadOrWriteMemory() || instruction->hasMetadata(LLVMContext::MD_invariant_load));
    const bool shared =
        is_pure && all_of(instruction->operand_values(), [&](const Value* from) { return is_shared(from); });
    return shared_[value] = shared;
  }

  /// What stands in the step for a value from before the loop. An address is made anew from its index, which is
  /// shorter.
  Value* inside(Value* value) {
    if (!isa<Instruction, Argument>(value)) return value;
    if (Value* known = inside_.lookup(value)) return known;
    Value* made = nullptr;
    if (!is_shared(value) && !isa<GetElementPtrInst, AddrSpaceCastInst, SExtInst, ZExtInst>(value)) {
      made = carry(value);
    } else if (const auto* parameter = dyn_cast<Argument>(value)) {
      made = step_.getArg(parameter->getArgNo());
    } else {
      Instruction* copy = cast<Instruction>(value)->clone();
      for (Use& operand : copy->operands()) operand = inside(operand);
      made = taking_.Insert(copy);
    }
    return inside_[value] = made;
  }

  /// The phis of each exit go with the loop.
  void move_loop() {
    loop_.getUniqueExitBlocks(exits_);
    for (BasicBlock* exit : exits_) {
      continuations_.push_back(exit->splitBasicBlock(exit->getFirstNonPHIIt()));
      exit->getTerminator()->eraseFromParent();
    }
    const auto moved = to_vector(concat<BasicBlock* const>(loop_.getBlocks(), exits_));
    for (BasicBlock* block : moved) step_.splice(step_.end(), &item_, block->getIterator());
    for (PHINode& phi : loop_.getHeader()->phis()) {
      const int edge = phi.getBasicBlockIndex(&before_);
      phi.setIncomingValue(edge, carry(phi.getIncomingValue(edge)));
      phi.setIncomingBlock(edge, taking_.GetInsertBlock());
      changing_.emplace_back(staying_.size() - 1, &phi);
    }
    for (BasicBlock* block : moved) {
      for (Instruction& instruction : *block) {
        for (Use& operand : instruction.operands()) {
          const auto* source = dyn_cast<Instruction>(operand);
          if (source == nullptr || source->getFunction() == &item_) operand = inside(operand);
        }
      }
    }
  }

  void limit_iterations() {
    BasicBlock* header = loop_.getHeader();
    BasicBlock* test = new_block(step_);
    BasicBlock* pause = new_block(step_);
    latch_.getTerminator()->replaceSuccessorWith(header, test);
    header->replacePhiUsesWith(&latch_, test);
    IRBuilder<> builder(test);
    PHINode* left = IRBuilder<>(&header->front()).CreatePHI(builder.getInt32Ty(), 2);
    Value* fewer = builder.CreateSub(left, builder.getInt32(1));
    left->addIncoming(step_.getArg(Queue::iterations), taking_.GetInsertBlock());
    left->addIncoming(fewer, test);
    builder.CreateCondBr(builder.CreateIsNull(fewer), pause, header);

    builder.SetInsertPoint(pause);
    for (const auto& [index, phi] : changing_) staying_[index] = phi->getIncomingValueForBlock(test);
    enqueue(builder, step_, staying_);
    builder.CreateBr(done_);
  }

  void enqueue(IRBuilder<>& builder, Function& function, ArrayRef<Value*> values) const {
    Words arguments{in_scratch(builder, queue_), builder.getInt64(column_bytes_)};
    for (Value* value : values) append_words(builder, value, arguments);
    Type* nothing = builder.getVoidTy();
    builder.CreateCall(function.getParent()->getOrInsertFunction(enqueue_name, FunctionType::get(nothing, true)),
                       arguments);
  }

  /// All exits store in one place, since each store that only some lanes make is a loop over those.
  void store_results() {
    BasicBlock* leave = new_block(step_);
    SmallVector<Words> by_exit(exits_.size());
    for (const auto& [index, exit, words] : enumerate(exits_, by_exit)) {
      IRBuilder<> builder(exit);
      if (exits_.size() > 1) words.push_back(builder.getInt32(index));
      for (PHINode& phi : exit->phis()) append_words(builder, &phi, words);
      builder.CreateBr(leave);
      result_words_ = std::max(result_words_, words.size());
    }
    results_ = scratch_.take(launches_.group_size() * result_words_ * word_bytes, cache_line);
    IRBuilder<> builder(leave);
    for (std::size_t word = 0; word < result_words_; ++word) {
      PHINode* phi = IRBuilder<>(leave, leave->begin()).CreatePHI(builder.getInt32Ty(), exits_.size());
      for (const auto& [exit, words] : zip(exits_, by_exit))
        phi->addIncoming(word < words.size() ? words[word] : PoisonValue::get(phi->getType()), exit);
      builder.CreateStore(phi, result_at(builder, place_, word));
    }
    builder.CreateBr(done_);
  }

  Value* result_at(IRBuilder<>& builder, Value* place, std::size_t word) const {
    return word_at(builder, results_ + (word * word_bytes), place, result_words_ * word_bytes);
  }

  /// The builder stands before the branch into the loop.
  void load_results(IRBuilder<>& builder, Value* place) {
    Words words;
    for (std::size_t word = 0; word < result_words_; ++word)
      words.push_back(builder.CreateLoad(builder.getInt32Ty(), result_at(builder, place, word)));
    for (BasicBlock* exit : exits_) {
      std::size_t word = exits_.size() > 1 ? 1 : 0;
      for (PHINode& phi : exit->phis()) {
        phi.replaceUsesWithIf(join_words(builder, phi.getType(), [&] { return words[word++]; }), [&](const Use& use) {
          return cast<Instruction>(use.getUser())->getFunction() == &item_;
        });
      }
    }
    before_.getTerminator()->eraseFromParent();
    builder.SetInsertPoint(&before_);
    for (const auto& [index, continuation] : enumerate(drop_end(continuations_))) {
      BasicBlock* other = new_block(item_);
      builder.CreateCondBr(builder.CreateICmpEQ(words[0], builder.getInt32(index)), continuation, other);
      builder.SetInsertPoint(other);
    }
    builder.CreateBr(continuations_.back());
  }

  Function& item_;
  const Loop& loop_;
  BasicBlock& before_;
  BasicBlock& latch_;
  const Launches& launches_;
  Layout& scratch_;
  Function& step_;
  const std::uint64_t queue_;
  const std::uint64_t column_bytes_;
  std::uint64_t columns_ = 0;
  std::uint64_t results_ = 0;
  std::size_t result_words_ = 0;

  IRBuilder<> taking_;  ///< Where the step reads the queue.
  BasicBlock* done_ = nullptr;
  Value* place_ = nullptr;
  SmallVector<Value*> entering_;  ///< What the item puts in the queue.
  SmallVector<Value*> staying_;   ///< What the step puts back.
  SmallVector<std::pair<std::size_t, PHINode*>> changing_;
  DenseMap<const Value*, Value*> inside_;
  DenseMap<const Value*, bool> shared_;
  SmallVector<BasicBlock*> exits_;
  SmallVector<BasicBlock*> continuations_;
};

}  // namespace

BasicBlock* find_loop_to_repack(Function& item, const Launches& launches, const Shapes& shapes) {
  // One that waits in the queue could not answer another.
  const auto may_wait = [&](const Instruction& access) {
    return sees_others(access) && !access.use_empty() && shapes.loops().getLoopFor(access.getParent()) != nullptr;
  };
  if (launches.group_size() < smallest_repacked_group || any_of(instructions(item), may_wait)) return nullptr;
  const Loop* loop = find_uneven_loop(shapes);
  return loop != nullptr ? loop->getHeader() : nullptr;
}

Queue repack(BasicBlock& header, const Launches& launches, Layout& scratch) {
  Function& item = *header.getParent();
  const LoopInfo loops{DominatorTree(item)};
  return Repacker(item, *loops.getLoopFor(&header), launches, scratch).repack();
}

}  // namespace tenon::compiler::host
