// The passes between a flattened program and PTX. Each is described where it is defined, and pipeline.cpp gives their
// order.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include <array>
#include <tenon/sdk/artifact.hpp>

namespace tenon::compiler::ptx {

using Registers = std::array<llvm::Intrinsic::ID, 3>;
inline constexpr Registers thread_index{llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x,
                                        llvm::Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                        llvm::Intrinsic::nvvm_read_ptx_sreg_tid_z};

/// Along `axis`, each of the first `blocks` blocks runs `factor` groups, and each later one a single group.
struct Coarsening {
  unsigned axis = 0;
  unsigned factor = 1;
  std::uint64_t blocks = 0;
};

/// Whether a thread's work-items lie next to each other. Such often read the same, but along x they would spread a
/// warp's accesses.
inline bool has_neighbouring_rows(const sdk::Signature& kernel, unsigned coarse_axis) {
  return coarse_axis > 0 && kernel.ungrouped();
}

/// Whether inline PTX or the like may look at the block or end the thread.
bool depends_on_its_block(llvm::Function& kernel);
/// `entry` is the optimized code for one group.
Coarsening choose_coarsening(llvm::Function& entry, const sdk::Signature& signature, const sdk::Target& target);

void use_hardware_math(llvm::Function& kernel, const sdk::Source& source);
void mark_read_only_buffers(llvm::Function& kernel);
void mark_first_loads(llvm::Function& kernel);
/// Whether the load has one of those two marks.
bool can_start_at_once(const llvm::LoadInst& load);
void make_entry(llvm::Function& kernel, const sdk::Signature& signature, const sdk::Source& source,
                const sdk::Target& target, const Coarsening& coarsening);
/// Whether it marked a loop.
bool request_full_unrolling(llvm::Function& entry);
void request_partial_unrolling(llvm::Function& entry);
/// Whether it changed anything.
bool mirror_own_slots(llvm::Function& entry, const sdk::Target& target);
void hoist_loads(llvm::Function& entry, const Coarsening& coarsening);
void widen_narrow_integers(llvm::Function& entry);
void share_addresses(llvm::Function& entry);
void keep_branches_of_idle_warps(llvm::Function& entry);
void unmark_early_loads(llvm::Function& entry);
void hide_constants_from_hardware_math(llvm::Function& entry);
/// Whether it changed anything.
bool move_constants_to_global_memory(llvm::Module& module);

}  // namespace tenon::compiler::ptx
