// What every target needs to compile one kernel for the promises of its launches.
#pragma once

#include <llvm/IR/Module.h>

#include <optional>
#include <tenon/sdk/artifact.hpp>

#include "common/primitives.hpp"

namespace tenon::compiler {

/// Drops the other kernels.
llvm::Function& isolate(llvm::Module& module, const std::string& symbol);

/// Null unless the parameter's value is promised.
llvm::Constant* promised_argument(const sdk::Signature& kernel, const sdk::Target& target, unsigned index,
                                  llvm::Type* type, const llvm::DataLayout& layout);
/// The answer to a query about sizes, where it is promised or required.
std::optional<std::uint64_t> promised_size(const sdk::Signature& kernel, const sdk::Target& target, GridQuery query,
                                           unsigned axis);

void fix_arithmetic(llvm::Function& kernel, bool has_fused_multiply_add);
void mark_disjoint_memory(llvm::Function& kernel, bool buffers_are_disjoint);
/// Null unless it is a load, a store or an atomic operation.
llvm::Value* accessed_pointer(llvm::Instruction& instruction);
/// Whether the kernel can reach memory other than through its parameters and variables.
bool uses_foreign_pointers(llvm::Function& kernel);

}  // namespace tenon::compiler
