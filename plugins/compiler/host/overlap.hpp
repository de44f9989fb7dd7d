// How much several vectors in flight would gain: they fill each other's waits for results, until registers run out.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "vectorizer/shapes.hpp"

namespace tenon::compiler::host {

/// One iteration of a loop without its inner loops, or the code outside all loops, for one vector of work-items.
struct Stretch {
  double weight = 0;        ///< How often it runs.
  double work = 0;          ///< Vector instructions.
  double shared_work = 0;   ///< Scalar instructions, which serve all vectors.
  double chain = 0;         ///< Cycles on the longest path through it.
  double recurrence = 0;    ///< Cycles by which an iteration delays the next.
  double live_bits = 0;     ///< The most that a lane holds at once.
  double walked_bytes = 0;  ///< How far each lane moves along memory of its own.
  bool is_divergent = false;
};

/// Fills in `chain`, `recurrence` and `live_bits`. `loop` is null for the code outside all loops.
void trace_dependences(Stretch& stretch, const llvm::Loop* loop, const Shapes& shapes,
                       llvm::function_ref<double(const llvm::Instruction&)> latency);

/// The number of vectors, up to `most`, that gives each the least time. A lane has `register_bits` for itself.
unsigned quickest_parts(const std::vector<Stretch>& stretches, unsigned most, double register_bits);

/// Whether most time goes into chains that are too long for the processor to overlap by itself.
bool has_long_chains(const std::vector<Stretch>& stretches);

}  // namespace tenon::compiler::host
