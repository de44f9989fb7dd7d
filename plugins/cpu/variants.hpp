// One kernel's code, compiled again for what its launches have in common.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <tenon/sdk/host.hpp>
#include <tenon/sdk/host_kernel.hpp>
#include <thread>

#include "jobs.hpp"
#include "settings.hpp"

namespace tenon::cpu {

/// Compiles the kernels of one program.
struct Compiler {
  /// The target that every launch of ordinary size satisfies.
  [[nodiscard]] sdk::Target general_target(const std::string& kernel) const;

  sdk::Host host;
  Settings settings;
  sdk::Source intermediate;
  std::optional<sdk::HostVariables> variables;
};

/// Thread-safe. Finding code takes no lock.
class Variants {
 public:
  /// Compiles the general code unless it is given.
  Variants(const Compiler& compiler, const sdk::Signature& signature, const std::string& general_code, tenon_stop stop);

  [[nodiscard]] const sdk::HostKernel& general() const { return general_.code; }

  /// Notes a launch that is being submitted. It compiles, and so blocks, only if no code can run the launch.
  void expect(const LaunchView& launch);
  /// The best code for a launch that was expected, and whether it is worth looking for better.
  [[nodiscard]] std::pair<const sdk::HostKernel*, bool> find(const LaunchView& launch) const;
  /// Counts time spent in code that could be better, and starts a compile once that is enough to pay for one.
  void spend(const LaunchView& launch, std::chrono::nanoseconds time);

 private:
  static constexpr std::size_t capacity = 8;

  struct Variant {
    sdk::Target target;
    sdk::HostKernel code;
  };

  [[nodiscard]] Variant build(const sdk::Target& target, tenon_stop stop, std::string code = "") const;
  [[nodiscard]] bool satisfies(const LaunchView& launch, const sdk::Target& target) const;
  [[nodiscard]] bool has_same_value(const sdk::Parameter& parameter, const LaunchView& launch,
                                    const sdk::Target& target) const;
  [[nodiscard]] const Variant* specialized(const LaunchView& launch) const;
  [[nodiscard]] sdk::Target describe(const LaunchView& launch) const;
  void observe(const LaunchView& launch);
  void publish(Variant variant);

  const Compiler& compiler_;
  const sdk::Signature& signature_;
  const Variant general_;

  std::array<std::optional<Variant>, capacity> special_;
  std::atomic<std::size_t> count_ = 0;
  std::atomic<bool> is_open_;  ///< More variants may come.
  std::atomic<std::int64_t> spent_ns_ = 0;

  std::mutex mutex_;
  std::optional<Variant> large_;
  std::optional<sdk::Target> steady_;  ///< What has stayed the same in the launches that found no variant.
  bool is_compiling_ = false;
  std::jthread background_;
};

}  // namespace tenon::cpu
