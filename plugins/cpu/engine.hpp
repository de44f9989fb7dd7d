#pragma once

#include <tenon/sdk/extensions.hpp>

#include "device.hpp"
#include "variants.hpp"

namespace tenon::cpu {

class Program final : public sdk::Program {
 public:
  Program(const Device& device, const sdk::Source& source, tenon_stop stop);

  std::unique_ptr<sdk::Kernel> create_kernel(std::size_t index, tenon_stop stop) override;
  [[nodiscard]] sdk::Variable find_variable(const std::string& name) const;

 private:
  Compiler compiler_;
  /// The build also compiles the kernel that it expects to be asked for.
  std::string expected_kernel_;
  std::string expected_code_;
};

class Kernel final : public sdk::Kernel {
 public:
  Kernel(const Compiler& compiler, const sdk::Signature& signature, const std::string& code, tenon_stop stop);

  [[nodiscard]] const std::string& name() const { return signature_.name; }
  [[nodiscard]] const sdk::Signature& signature() const { return signature_; }

  /// Settles the local size and what can be promised, and refuses a launch that cannot fit.
  LaunchView prepare(const tenon_launch& launch);
  /// Whether the whole launch is sure to take only microseconds.
  [[nodiscard]] bool is_brief(const LaunchView& launch) const;
  void run_brief(const LaunchView& launch, std::uint64_t groups) const;
  [[nodiscard]] std::uint32_t bundle(const LaunchView& launch) const { return variants_.bundle(launch); }
  void run(const LaunchView& launch, std::uint64_t first, std::uint64_t end);

 private:
  void choose_local(tenon_grid& grid) const;

  const sdk::Signature& signature_;
  unsigned threads_;
  Variants variants_;
};

}  // namespace tenon::cpu
