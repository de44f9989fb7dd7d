// The work in a command, as numbered units that threads can run in any order.
#pragma once

#include <tenon/sdk/abi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <tenon/sdk/variants.hpp>
#include <variant>
#include <vector>

namespace tenon::cpu {

class Kernel;

struct CopyJob {
  [[nodiscard]] std::uint64_t units() const;
  void run(std::uint64_t first, std::uint64_t end) const;

  std::byte* to;
  const std::byte* from;
  std::uint64_t bytes;
};

struct FillJob {
  [[nodiscard]] std::uint64_t units() const;
  void run(std::uint64_t first, std::uint64_t end) const;

  std::byte* to;
  std::uint64_t bytes;
  std::array<std::byte, TENON_MAX_PATTERN_BYTES> repeated_pattern;
};

using sdk::LaunchView;

struct LaunchJob {
  [[nodiscard]] std::uint64_t units() const;
  void run(std::uint64_t first, std::uint64_t end) const;

  Kernel* kernel;
  LaunchView launch;
};

using Job = std::variant<CopyJob, FillJob, LaunchJob>;

/// Batches of its units are best a multiple of this. It may change while the job runs.
std::uint64_t grain_of(const Job& job);

}  // namespace tenon::cpu
