#pragma once

#include <tenon/sdk/arguments.hpp>
#include <tenon/sdk/host_kernel.hpp>
#include <vector>

#include "tallies.hpp"

namespace tenon::cpu {

/// Runs groups on this thread, in memory that grows to the thread's largest need and goes with the thread. Call it
/// inside a Tallies::Stay.
inline void run_groups(const sdk::HostKernel& code, const tenon_launch& launch, std::uint64_t first,
                       std::uint64_t end) {
  thread_local std::vector<sdk::Block> scratch;
  const std::size_t blocks = code.scratch_bytes(launch.grid, launch.local_bytes) / sizeof(sdk::Block);
  if (scratch.size() < blocks) {
    scratch = std::vector<sdk::Block>();
    scratch.resize(blocks);
  }
  code.run(launch, scratch.data(), first, end, Tallies::of_this_thread().lend(code, launch));
}

}  // namespace tenon::cpu
