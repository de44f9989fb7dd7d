#pragma once

#include "vectorizer/access_groups.hpp"
#include "vectorizer/values.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {

class BlockEmitter {
 public:
  BlockEmitter(llvm::Function& source, Values& values, const VectorizerOptions& options)
      : values_(values), options_(options), groups_(source, values.shapes, options.small_objects) {}

  /// All but the phis and the terminator.
  void emit(llvm::BasicBlock& block, const Mask& mask);

 private:
  void emit_instruction(llvm::Instruction& instruction, const Mask& mask);
  void emit_twice(llvm::ArrayRef<llvm::Instruction*> code, llvm::ArrayRef<const AccessGroup*> guarded,
                  const Mask& mask);

  Values& values_;
  const VectorizerOptions& options_;
  AccessGroups groups_;
  llvm::ArrayRef<const AccessGroup*> proven_;  ///< Their guards hold where code is being emitted.
};

}  // namespace tenon::compiler
