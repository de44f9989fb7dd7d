#include "tallies.hpp"

#include <algorithm>
#include <utility>

namespace tenon::cpu {
namespace {

/// So much of a buffer's start is copied at once.
constexpr std::uint64_t first_bytes = 16U << 10;
/// A larger copy would wait for memory as long as the atomics do.
constexpr std::uint64_t most_bytes = 4U << 20;
/// Settling so many bytes takes about as long as one update of the buffer itself.
constexpr std::uint64_t bytes_per_miss = 32;

}  // namespace

Tallies& Tallies::of_this_thread() {
  thread_local Tallies tallies;
  return tallies;
}

tenon_host_tally* Tallies::lend(const sdk::HostKernel& code, const tenon_launch& launch) {
  if (code.abi().tallies == 0) return nullptr;
  for (std::uint32_t index = 0; index < code.abi().tallies; ++index) {
    tenon_host_tally& tally = tallies_.at(index);
    const std::uint64_t whole = launch.buffer_bytes[code.abi().tallied[index]];
    const bool pays = whole <= most_bytes && tally.missed * bytes_per_miss >= whole;
    const std::uint64_t bytes = pays ? whole : std::min(whole, first_bytes);
    if (bytes <= tally.bytes) continue;
    std::vector<sdk::Block>& memory = memory_.at(index);
    memory.resize(std::max<std::size_t>(memory.size(), sdk::divide_up(bytes, sizeof(sdk::Block))));
    tally.memory = memory.data();
    tally.bytes = bytes;
  }
  code_ = &code.abi();
  arguments_ = launch.arguments;
  return tallies_.data();
}

void Tallies::settle() noexcept {
  if (code_ == nullptr) return;
  std::exchange(code_, nullptr)->settle(arguments_, tallies_.data());
  tallies_ = {};
}

}  // namespace tenon::cpu
