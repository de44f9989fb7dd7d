// Emits a tile's control flow by walking the dominator tree. Blocks run in topological order, each for the work-items
// that have arrived at it, so paths that part meet again as early as they can. A block that nobody reached is skipped
// with all that it dominates. A branch that is the same for the whole tile makes no mask.
//
//   if (x < n) a(); else b();   =>   if (any(m = x < n)) a() under m;  if (any(!m)) b() under !m;
//   while (p) a();              =>   for (m = p; any(m); m &= p) a() under m;
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "vectorizer/arrivals.hpp"
#include "vectorizer/block.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

/// How many vector instructions all the unmasked copies may add.
constexpr std::size_t copy_budget = 3000;
constexpr std::size_t quick_copy_budget = 200;
constexpr std::size_t longest_untested_block = 6;

class Vectorizer {
 public:
  Vectorizer(Function& source, const Seeds& seeds, const VectorizerOptions& options)
      : source_(source),
        options_(options),
        shapes_(source, seeds, options.tile),

        builder_(source.getContext()),
        values_(builder_, shapes_, options.tile),
        algebra_(values_),
        blocks_(source, values_, options),
        budget_(options.is_tuned ? copy_budget : quick_copy_budget) {
    for (const auto& [place, block] : enumerate(shapes_.order())) places_[block] = place;
    for (BasicBlock* block : drop_begin(shapes_.order())) adopt(block);
  }

  void emit_into(Function& target) {
    builder_.SetInsertPoint(BasicBlock::Create(target.getContext(), "", &target));
    for (auto [theirs, ours] : zip(source_.args(), target.args())) bind(theirs, ours);
    emit_node({.block = &source_.getEntryBlock(), .taken = builder_.getTrue()});
    builder_.CreateRetVoid();
  }

 private:
  using Blocks = SmallVector<BasicBlock*, 2>;

  /// A block follows its dominator, or the outermost loop that holds its dominator and not itself.
  void adopt(BasicBlock* block) {
    const BasicBlock* parent = shapes_.dominators().getNode(block)->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = shapes_.loops().getLoopFor(parent); loop != nullptr && !loop->contains(block);
         loop = loop->getParentLoop()) {
      left = loop;
    }
    (left != nullptr ? after_loop_[left->getHeader()] : after_block_[parent]).push_back(block);
  }

  void bind(const Argument& theirs, Argument& ours) {
    const Shape shape = shapes_.of(&theirs);
    const Tile& tile = options_.tile;
    values_.set(&theirs, values_.build(shape, [&](unsigned part) {
      const unsigned step = shape.by_row ? part / tile.columns : part * tile.lanes;
      return Piece{.first = values_.advance(&ours, step)};
    }));
  }

  /// Emits a block or a loop with all that it dominates, and returns where the work-items go from there.
  Arrivals emit_node(const Arrival& in) {
    if (!shapes_.loops().isLoopHeader(in.block)) return emit_block(in);
    Arrivals out = emit_loop(in);
    emit_followers(after_loop_.lookup(in.block), in.mask, out);
    return out;
  }

  Arrivals emit_block(const Arrival& in) {
    for (const auto& [phi, pieces] : zip(in.block->phis(), in.phis)) values_.set(&phi, pieces);
    blocks_.emit(*in.block, in.mask);
    Arrivals out = emit_branch(*in.block, in.mask);
    emit_followers(after_block_.lookup(in.block), in.mask, out);
    return out;
  }

  Arrivals emit_branch(BasicBlock& block, const Mask& mask) {
    const Arrival everybody{.taken = builder_.getTrue(), .mask = mask};
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch == nullptr) return {{shapes_.order().size(), everybody}};

    Arrivals out;
    for (unsigned side = 0; side < branch->getNumSuccessors(); ++side) {
      Arrival who = everybody;
      const auto sided = [&](Value* condition) { return side == 0 ? condition : builder_.CreateNot(condition); };
      if (branch->isConditional() && shapes_.of(branch->getCondition()).is_scalar()) {
        who.taken = sided(values_.first(branch->getCondition(), 0));
      } else if (branch->isConditional()) {
        who.mask.resize(options_.tile.parts());
        who.mask_may_be_empty = true;
        for (const auto& [part, lanes] : enumerate(who.mask)) {
          Value* condition = sided(values_.vector(branch->getCondition(), part));
          lanes = lanes == nullptr ? condition : builder_.CreateLogicalAnd(lanes, condition);
        }
      }
      BasicBlock& next = *branch->getSuccessor(side);
      algebra_.add(out, {{places_.at(&next), algebra_.along_edge(block, next, who)}});
    }
    return out;
  }

  /// `mask` entered the region. Whenever only one block is pending, all of those work-items are on their way to it.
  void emit_followers(const Blocks& followers, const Mask& mask, Arrivals& pending) {
    const auto under = [&](Arrival arrival, const Mask& lanes) {
      return Arrival{arrival.block, builder_.getTrue(), lanes, false, std::move(arrival.phis)};
    };
    for (const BasicBlock* block : followers) {
      const Arrival in = std::move(pending.extract(places_.at(block)).mapped());
      if (pending.empty()) {
        pending = emit_node(under(in, mask));
        continue;
      }
      if (in.mask_may_be_empty && !shapes_.is_rare(block) && is_cheaper_than_a_test(*block)) {
        Arrivals out = emit_node(under(in, algebra_.lanes(in)));
        for (auto& [place, arrival] : out) arrival.mask_may_be_empty = true;
        algebra_.add(pending, out);
        continue;
      }
      const auto emit_if = [&](Value* condition, const Mask& lanes, function_ref<void()> otherwise) {
        BranchInst& branch = algebra_.fork(
            condition, pending, in.mask, [&] { algebra_.add(pending, emit_node(under(in, lanes))); }, otherwise);
        if (shapes_.is_rare(block))
          branch.setMetadata(LLVMContext::MD_prof, MDBuilder(branch.getContext()).createUnlikelyBranchWeights());
      };
      const auto emit_masked = [&] { emit_if(algebra_.anybody(in), in.mask, [] {}); };
      if (mask.empty() && !in.mask.empty() && deserves_unmasked_copy(*in.block)) {
        emit_if(algebra_.everybody(in), {}, emit_masked);
      } else {
        emit_masked();
      }
    }
    if (pending.size() == 1) pending.begin()->second = under(pending.begin()->second, mask);
  }

  /// A little arithmetic and eager stores, which do no harm where nobody has arrived.
  [[nodiscard]] bool is_cheaper_than_a_test(const BasicBlock& block) const {
    const auto is_free = [&](const Instruction& instruction) {
      return isa<GetElementPtrInst>(instruction) ||
             (shapes_.of(&instruction).is_exact() && !instruction.mayHaveSideEffects());
    };
    const auto is_harmless = [](const Instruction& instruction) {
      return isa<PHINode, BranchInst, GetElementPtrInst, MinMaxIntrinsic, FreezeInst>(instruction) ||
             (instruction.hasMetadata(interleaved_mark) && instruction.hasMetadata(eager_mark)) ||
             (isa<BinaryOperator, CmpInst, SelectInst, CastInst>(instruction) && !instruction.isIntDivRem() &&
              instruction.getOpcode() != Instruction::FDiv);
    };
    return block.size() - count_if(block, is_free) <= longest_untested_block && block.getSingleSuccessor() != nullptr &&
           !after_block_.contains(&block) && !shapes_.loops().isLoopHeader(&block) && all_of(block, is_harmless);
  }

  /// Bounds checks, which most tiles pass whole, stand outside loops or around them.
  bool deserves_unmasked_copy(BasicBlock& root) {
    SmallVector<BasicBlock*> region;
    shapes_.dominators().getDescendants(&root, region);
    const bool has_loop = any_of(region, [&](BasicBlock* block) { return shapes_.loops().isLoopHeader(block); });
    const bool touches_memory = any_of(region, [](BasicBlock* block) {
      return any_of(*block, [](const Instruction& instruction) { return instruction.mayReadOrWriteMemory(); });
    });
    return (has_loop || (touches_memory && shapes_.loops().getLoopFor(&root) == nullptr)) && spend_on(region);
  }

  bool spend_on(ArrayRef<BasicBlock*> region) {
    if (shapes_.is_rare(region.front())) return false;
    std::size_t cost = 0;
    for (const BasicBlock* block : region) cost += block->size() * options_.tile.parts();
    if (cost > budget_) return false;
    budget_ -= cost;
    return true;
  }

  Arrivals emit_loop(const Arrival& in) {
    const Loop& loop = *shapes_.loops().getLoopFor(in.block);
    Arrivals exits;
    if (!shapes_.is_divergent(&loop)) {
      emit_lockstep_loop(in, exits, false);
    } else if (in.mask.empty() && spend_on(loop.getBlocks())) {
      const Arrival rest = emit_lockstep_loop(in, exits, true);
      algebra_.fork(algebra_.anybody(rest), exits, {}, [&] { emit_divergent_loop(loop, rest, exits); }, [] {});
    } else {
      emit_divergent_loop(loop, in, exits);
    }
    return exits;
  }

  /// Starts a loop, and returns the block before it.
  BasicBlock* open_loop() {
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = values_.new_block();
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    return before;
  }

  /// Emits one iteration, and returns the work-items that go on to the next.
  Arrival emit_iteration(const Arrival& in, Arrivals& exits) {
    Arrivals out = emit_block(in);
    Arrival again = std::move(out.extract(places_.at(in.block)).mapped());
    algebra_.add(exits, out);
    return again;
  }

  void close_loop(BasicBlock* before, Value* again) {
    BasicBlock* after = values_.new_block();
    builder_.CreateCondBr(again, before->getSingleSuccessor(), after);
    builder_.SetInsertPoint(after);
  }

  /// Runs while no work-item leaves. Only with `until_any_leaves` can some be left to go on, and those are returned.
  Arrival emit_lockstep_loop(Arrival in, Arrivals& exits, bool until_any_leaves) {
    BasicBlock* before = open_loop();
    algebra_.start_carrying(in, before, false);
    Arrival again = emit_iteration(in, exits);
    algebra_.finish_carrying(in, again, false);
    close_loop(before, until_any_leaves ? algebra_.everybody(again) : algebra_.anybody(again));
    return again;
  }

  /// Runs until all have left, and collects at each exit those who left by it, with the values they had then.
  void emit_divergent_loop(const Loop& loop, Arrival in, Arrivals& exits) {
    const auto spell_out = [&](Arrival& arrival, bool may_be_empty) {
      arrival = {arrival.block, builder_.getTrue(), algebra_.lanes(arrival), may_be_empty, arrival.phis};
    };
    SmallVector<BasicBlock*> exit_blocks;
    loop.getUniqueExitBlocks(exit_blocks);
    for (BasicBlock* exit : exit_blocks) exits.try_emplace(places_.at(exit), algebra_.nobody(*exit));
    for (auto& [place, exit] : exits) spell_out(exit, true);
    spell_out(in, false);

    const Mask entered = in.mask;
    const Arrivals earlier = exits;
    BasicBlock* before = open_loop();
    algebra_.start_carrying(in, before, true);
    for (auto& [place, exit] : exits) algebra_.start_carrying(exit, before, true);
    const Arrivals carried = exits;
    Arrival again = emit_iteration(in, exits);
    const auto results = carried_results(loop);
    for (const auto& [inside, outside] : results) blend(again.phis[inside], in.mask, in.phis[inside]);
    algebra_.finish_carrying(in, again, true);
    for (const auto& [place, exit] : carried) algebra_.finish_carrying(exit, exits.at(place), true);
    close_loop(before, algebra_.anybody(again));
    for (const auto& [inside, outside] : results) {
      const unsigned place = places_.at(loop.getExitBlock());
      blend(exits.at(place).phis[outside] = again.phis[inside], entered, earlier.at(place).phis[outside]);
    }
  }

  /// The places of a header's phi and an exit's phi that take the same value. With mask registers it costs nothing to
  /// keep the first as it is in lanes that have left, and the second then needs no register or selection of its own.
  [[nodiscard]] SmallVector<std::pair<std::size_t, std::size_t>> carried_results(const Loop& loop) const {
    const BasicBlock* latch = loop.getLoopLatch();
    if (loop.getExitingBlock() != latch ||
        !options_.target.isTypeLegal(values_.vector_type(Type::getInt1Ty(source_.getContext()))))
      return {};
    const auto differs_in_each_part = [&](const PHINode& phi) {
      const Shape shape = shapes_.of(&phi);
      return shape.kind == Shape::varying && (shape.by_row || options_.tile.rows == 1);
    };
    SmallVector<std::pair<std::size_t, std::size_t>> found;
    for (const auto& [inside, carried] : enumerate(loop.getHeader()->phis())) {
      for (const auto& [outside, result] : enumerate(loop.getExitBlock()->phis())) {
        if (carried.getIncomingValueForBlock(latch) == result.getIncomingValueForBlock(latch) &&
            differs_in_each_part(carried) && differs_in_each_part(result))
          found.emplace_back(inside, outside);
      }
    }
    return found;
  }

  void blend(Pieces& ours, const Mask& lanes, const Pieces& elsewhere) {
    for (auto [piece, active, other] : zip(ours, lanes, elsewhere))
      piece.vector = builder_.CreateSelect(active, piece.vector, other.vector);
  }

  Function& source_;
  const VectorizerOptions& options_;
  Shapes shapes_;

  IRBuilder<> builder_;
  Values values_;
  ArrivalAlgebra algebra_;
  BlockEmitter blocks_;
  std::size_t budget_;
  DenseMap<const BasicBlock*, unsigned> places_;
  DenseMap<const BasicBlock*, Blocks> after_block_;
  DenseMap<const BasicBlock*, Blocks> after_loop_;
};

}  // namespace

Function& vectorize(Function& function, const Seeds& seeds, const VectorizerOptions& options) {
  Function& target = *Function::Create(function.getFunctionType(), function.getLinkage(), "", function.getParent());
  target.setAttributes(function.getAttributes());
  Vectorizer(function, seeds, options).emit_into(target);
  target.takeName(&function);
  target.setSubprogram(function.getSubprogram());
  function.eraseFromParent();
  return target;
}

}  // namespace tenon::compiler
