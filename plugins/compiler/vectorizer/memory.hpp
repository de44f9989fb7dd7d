#pragma once

#include "vectorizer/access_groups.hpp"
#include "vectorizer/values.hpp"
#include "vectorizer/vectorizer.hpp"

namespace tenon::compiler {

bool is_local_memory(const llvm::Value* pointer);

/// One group's access under one mask. memory.cpp chooses among the ways to emit it.
class Access {
 public:
  Access(Values& values, const AccessGroup& group, Mask mask, const VectorizerOptions& options);
  /// What must hold for the group's windows to be used.
  llvm::SmallVector<llvm::Value*> guards();
  void emit(bool guards_hold);

 private:
  /// By member and then by part, what the group loaded, as elements of the first member's type. Empty for stores.
  using Loaded = llvm::SmallVector<llvm::Value*>;

  /// How a window treats the positions that no active lane wants.
  enum class Gaps {
    none,
    masked,
    rewritten,  ///< Read, and written back by a store. The memory is the thread's own.
    read        ///< `stays_within_pages` holds.
  };

  /// Where each lane's address is `base` plus an element of `offsets`. Without a base, those are addresses.
  struct Addresses {
    llvm::Value* base;
    llvm::Value* offsets;
  };

  /// Elements next to each other, which each lane moves at once as `words` words.
  struct Run {
    std::int64_t start;
    llvm::Type* word;
    unsigned words;
    llvm::SmallVector<unsigned> members;
  };

  // memory.cpp

  /// For the parts of the first row, whose further members stand for `first_row`'s in the next rows.
  Access(const Access& first_row, const AccessGroup& rows);

  [[nodiscard]] Loaded nothing_yet() const;
  [[nodiscard]] unsigned part_of(std::size_t member, unsigned part) const;
  llvm::Value*& loaded_by(Loaded& loaded, std::size_t member, unsigned part) const;
  llvm::Value* stored_by(std::size_t member, unsigned part);
  llvm::Value* lanes(unsigned part);
  llvm::Instruction* tagged(llvm::Instruction* made) const;
  llvm::Value* or_spare(llvm::Value* address, llvm::Value* active);
  llvm::Value* offset_in_object(llvm::Value* pointer);
  llvm::Value* lane_zero(unsigned part);
  void load_uniform();
  void store_uniform();
  Loaded emit_best(bool guards_hold);
  Loaded emit_off_guard();
  [[nodiscard]] bool is_own() const;
  Loaded emit_unguarded();
  void prefetch();

  // windows.cpp
  Loaded emit_windows(Gaps gaps);
  Loaded emit_permuted(llvm::function_ref<Loaded()> otherwise);
  [[nodiscard]] bool has_short_rows() const;
  llvm::Value* stays_within_pages();
  llvm::Value* lanes_nearby(unsigned part, Gaps gaps);
  llvm::Value* window_mask(const Window& window, llvm::Value* active, unsigned length);
  void load_window(const Window& window, llvm::Value* start, Gaps gaps, unsigned part, Loaded& loaded);
  void store_whole(llvm::Value* wide, llvm::Value* start);
  void store_window(const Window& window, llvm::Value* start, Gaps gaps, unsigned part);

  // scattered.cpp
  [[nodiscard]] bool has_native_form(llvm::Type* element) const;
  Addresses addresses(unsigned part);
  llvm::Value* at(llvm::Value* base, llvm::Value* offsets);
  Loaded emit_native();
  Loaded emit_item_loop();
  Loaded emit_through_words();
  Loaded emit_scattered();
  [[nodiscard]] bool rows_adjoin() const;
  Loaded emit_rows_together();
  [[nodiscard]] llvm::SmallVector<Run> runs() const;
  llvm::SmallVector<llvm::Value*> addresses_from_bytes(unsigned part);
  llvm::SmallVector<llvm::Value*> lane_addresses(unsigned part);
  void load_run(const Run& run, llvm::ArrayRef<llvm::Value*> addresses, unsigned part, Loaded& loaded);
  void store_run(const Run& run, llvm::ArrayRef<llvm::Value*> addresses, unsigned part);

  Values& values_;
  llvm::IRBuilder<>& builder_;
  const AccessGroup& group_;
  const VectorizerOptions& options_;
  std::size_t members_in_row_;
  llvm::SmallVector<Window> windows_;
  Mask mask_;
  llvm::SmallVector<unsigned> parts_;  ///< Those that own a share of the access.

  llvm::Instruction& leader_;
  llvm::Value* pointer_;
  llvm::Type* type_;
  std::int64_t bytes_;
  llvm::Align alignment_;
  Shape address_;
  Shape shape_{.kind = Shape::varying};
  bool is_load_;
  bool is_hot_;
  bool checks_wrap_ = false;
  llvm::Value* object_ = nullptr;  ///< The start of the small object that holds every address, if it is known.
};

}  // namespace tenon::compiler
