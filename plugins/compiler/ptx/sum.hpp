#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Value.h>

#include <map>

namespace tenon::compiler::ptx {

/// An address as a sum, modulo 2^64.
class Sum {
 public:
  /// The factor of each value, by whether the value is extended with its sign.
  using Terms = std::map<std::pair<llvm::Value*, bool>, std::uint64_t>;

  Sum(llvm::Value* pointer, const llvm::DataLayout& layout);

  Terms terms;
  std::uint64_t constant = 0;

 private:
  void add(llvm::Value* value, std::uint64_t factor, bool is_signed, unsigned depth);

  const llvm::DataLayout& layout_;
};

}  // namespace tenon::compiler::ptx
