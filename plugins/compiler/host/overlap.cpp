#include "host/overlap.hpp"

#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <cmath>

namespace tenon::compiler::host {
using namespace llvm;

namespace {

constexpr double instructions_per_cycle = 3;
/// How many waiting instructions a processor looks past by itself.
constexpr double reorder_window = 100;
/// The registers that constants and addresses leave.
constexpr double usable_registers = 0.8;
/// Instructions for each 32 bits that a lane keeps in memory.
constexpr double spill_cost = 3;
/// More vectors make longer code and coarser tails, so they must gain this much.
constexpr double worth_doubling = 0.95;

/// In the order in which it runs.
SmallVector<const Instruction*> usual_code(const Loop* loop, const Shapes& shapes) {
  SmallVector<const Instruction*> code;
  for (const BasicBlock* block : shapes.order()) {
    if (shapes.loops().getLoopFor(block) == loop && !shapes.is_rare(block))
      append_range(code, make_pointer_range(*block));
  }
  return code;
}

double most_live_bits(ArrayRef<const Instruction*> code, const Loop* loop, const Shapes& shapes) {
  const auto bits = [&](const Value* value) -> double {
    const auto* instruction = dyn_cast<Instruction>(value);
    const bool takes_register =
        instruction != nullptr && value->getType()->isSized() && shapes.of(value).kind == Shape::varying;
    return takes_register
               ? std::clamp<unsigned>(instruction->getDataLayout().getTypeSizeInBits(value->getType()), 16, 64)
               : 0;
  };
  SmallPtrSet<const Value*, 32> live;
  double total = 0;
  const auto need = [&](const Value* value) { total += live.insert(value).second ? bits(value) : 0; };
  // The next iteration needs what the phis take, and all that comes from outside.
  for (const Instruction* instruction : loop != nullptr ? code : ArrayRef<const Instruction*>()) {
    const bool is_carried = isa<PHINode>(instruction) && instruction->getParent() == loop->getHeader();
    for (const Value* operand : instruction->operand_values()) {
      if (loop->isLoopInvariant(operand) != is_carried) need(operand);
    }
  }
  double most = total;
  for (const Instruction* instruction : reverse(code)) {
    total -= live.erase(instruction) ? bits(instruction) : 0;
    if (const auto* phi = dyn_cast<PHINode>(instruction)) {
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        if (!shapes.is_rare(block) && !shapes.loops().isLoopHeader(phi->getParent())) need(value);
      }
    } else {
      for_each(instruction->operand_values(), need);
    }
    most = std::max(most, total);
  }
  return most;
}

double cycles_of(const Stretch& stretch, double parts, double register_bits) {
  const double spilled = std::max(0.0, (parts * stretch.live_bits) - (register_bits * usable_registers)) / 32;
  const double issuing =
      ((parts * stretch.work) + (spill_cost * spilled) + stretch.shared_work) / instructions_per_cycle;
  // Each lane is a stream for the prefetcher, and rows often compete for one set of the cache.
  const double streaming = stretch.walked_bytes * std::pow(parts, 1.5);
  const double waiting =
      std::max(stretch.recurrence, stretch.chain * std::min(1.0, parts * stretch.work / reorder_window));
  const double idling = stretch.is_divergent ? std::pow(parts, 0.15) : 1;
  return std::hypot(std::max(issuing, streaming), waiting) * idling;
}

}  // namespace

void trace_dependences(Stretch& stretch, const Loop* loop, const Shapes& shapes,
                       function_ref<double(const Instruction&)> latency) {
  const auto code = usual_code(loop, shapes);
  // A phi sees the time of the iteration before, so the later passes show how iterations delay each other.
  constexpr int passes = 4;
  DenseMap<const Value*, double> ready;
  std::array<double, passes> ends{};
  for (double& end : ends) {
    for (const Instruction* instruction : code) {
      double start = 0;
      for (const Value* operand : instruction->operand_values()) start = std::max(start, ready.lookup(operand));
      end = std::max(end, ready[instruction] = start + latency(*instruction));
    }
  }
  stretch.chain = ends.front();
  stretch.recurrence = (ends[3] - ends[1]) / 2;
  stretch.live_bits = most_live_bits(code, loop, shapes);
}

bool has_long_chains(const std::vector<Stretch>& stretches) {
  double balance = 0;
  for (const Stretch& stretch : stretches) {
    const bool is_long = stretch.work >= reorder_window / 2 && stretch.chain >= 0.75 * stretch.work;
    balance += stretch.weight * (is_long ? stretch.work : -stretch.work);
  }
  return balance > 0;
}

unsigned quickest_parts(const std::vector<Stretch>& stretches, unsigned most, double register_bits) {
  const auto time_for_one = [&](unsigned parts) {
    double total = 0;
    for (const Stretch& stretch : stretches) total += stretch.weight * cycles_of(stretch, parts, register_bits);
    return total / parts;
  };
  unsigned parts = 1;
  while (2 * parts <= most && time_for_one(2 * parts) < worth_doubling * time_for_one(parts)) parts *= 2;
  return parts;
}

}  // namespace tenon::compiler::host
