// One kernel's general code and its variants.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <tenon/sdk/host_kernel.hpp>
#include <tenon/sdk/variants.hpp>

#include "contest.hpp"
#include "jobs.hpp"
#include "settings.hpp"

namespace tenon::cpu {

/// Compiles the kernels of one program.
struct Compiler {
  /// The target that every launch of ordinary size satisfies.
  [[nodiscard]] sdk::Target general_target(const std::string& kernel) const;
  /// Compiles the code unless it is given.
  [[nodiscard]] sdk::HostKernel build(const sdk::Target& target, tenon_stop stop, std::string code = "") const;

  sdk::Host host;
  Settings settings;
  sdk::Source intermediate;
  std::optional<sdk::HostVariables> variables;
};

/// Thread-safe. Finding code takes no lock.
class Variants {
 public:
  Variants(const Compiler& compiler, const sdk::Signature& signature, const std::string& general_code, tenon_stop stop);

  [[nodiscard]] const sdk::HostKernel& general() const { return general_; }

  /// Notes a launch that is being submitted. It compiles, and so blocks, only if no code can run the launch.
  void expect(const LaunchView& launch);
  /// The best code for a launch that was expected.
  [[nodiscard]] const sdk::HostKernel& find(const LaunchView& launch) const;
  /// Batches of its groups are best a multiple of this.
  [[nodiscard]] std::uint32_t bundle(const LaunchView& launch) const;
  /// Runs a batch of its groups, and uses the time to find better code for later ones.
  void run(const LaunchView& launch, std::uint64_t first, std::uint64_t end);

 private:
  [[nodiscard]] const sdk::HostKernel& unspecialized(const LaunchView& launch) const;

  const Compiler& compiler_;
  const sdk::Signature& signature_;
  const sdk::HostKernel general_;
  sdk::Variants<std::unique_ptr<Contest>> special_;
  std::mutex large_mutex_;
  std::optional<sdk::HostKernel> large_;
};

}  // namespace tenon::cpu
