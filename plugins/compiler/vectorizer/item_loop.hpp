// Loops over the active work-items of a tile, for what has no vector form. Values pass through the stack.
#pragma once

#include "vectorizer/values.hpp"

namespace tenon::compiler {

/// Work-items are numbered from 0 through some of the tile's parts, which are given by their places in that list.
class ItemLoop {
 public:
  /// One value for each work-item.
  class Column {
   public:
    Column(Values& values, llvm::Type* element, llvm::Value* memory);

    void store_part(unsigned place, llvm::Value* vector) const;
    [[nodiscard]] llvm::Value* load_part(unsigned place) const;
    void store(llvm::Value* item, llvm::Value* scalar) const;
    [[nodiscard]] llvm::Value* load(llvm::Value* item) const;

   private:
    [[nodiscard]] llvm::Value* address(llvm::Value* item) const;
    [[nodiscard]] llvm::Value* convert(llvm::Value* value, llvm::Type* type) const;

    Values* values_;
    llvm::Type* element_;
    llvm::Type* stored_;
    llvm::Value* memory_;
  };

  /// `lanes` gives the active ones of each part. Nulls ask for plain counting, which LLVM may unroll.
  ItemLoop(Values& values, Mask lanes) : values_(values), lanes_(std::move(lanes)) {}

  Column column(llvm::Type* element);
  Column spill(llvm::function_ref<llvm::Value*(unsigned place)> vector);
  /// May emit `body` several times.
  void run(llvm::function_ref<void(llvm::Value* item)> body) const;

 private:
  void run_from(unsigned first_item, llvm::Value* bits, llvm::function_ref<void(llvm::Value* item)> body) const;

  Values& values_;
  Mask lanes_;
  unsigned columns_ = 0;
};

}  // namespace tenon::compiler
