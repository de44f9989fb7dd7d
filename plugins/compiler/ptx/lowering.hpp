// The passes between a flattened program and PTX. Each is described where it is defined, and pipeline.cpp gives their
// order.
#pragma once

#include <llvm/IR/Module.h>

#include <tenon/sdk/artifact.hpp>

namespace tenon::compiler::ptx {

void use_hardware_math(llvm::Function& kernel, const sdk::Source& source);
void mark_read_only_buffers(llvm::Function& kernel);
void make_entry(llvm::Function& kernel, const sdk::Signature& signature, const sdk::Source& source,
                const sdk::Target& target);
/// Whether it marked a loop.
bool request_full_unrolling(llvm::Function& entry);
void request_partial_unrolling(llvm::Function& entry);
void widen_narrow_integers(llvm::Function& entry);
void share_addresses(llvm::Function& entry);
void keep_branches_of_idle_warps(llvm::Function& entry);
void unmark_early_loads(llvm::Function& entry);
void hide_constants_from_hardware_math(llvm::Function& entry);
/// Whether it changed anything.
bool move_constants_to_global_memory(llvm::Module& module);

}  // namespace tenon::compiler::ptx
