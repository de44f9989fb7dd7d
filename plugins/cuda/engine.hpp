#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "module.hpp"

namespace tenon::cuda {

/// Every language becomes a cubin first, so a warm start compiles nothing.
class Program final : public sdk::Program {
 public:
  Program(Context& its_context, const sdk::Source& source, tenon_stop stop);

  std::unique_ptr<sdk::Kernel> create_kernel(std::size_t index, tenon_stop stop) override;
  [[nodiscard]] sdk::Variable find_variable(const std::string& name) const;

  const Context& context;
  /// Its kernels take a tenon_ptx_grid after their parameters.
  const bool from_opencl_c;
  /// What variants are compiled from. It has no text if there can be none.
  const sdk::Source intermediate;
  const std::map<std::string, std::size_t> global_loads;
  const Module module;

 private:
  Program(Context& its_context, const sdk::Source& source, Compiled compiled, tenon_stop stop);
};

class Kernel final : public sdk::Kernel {
 public:
  Kernel(const Program& its_program, const sdk::Signature& its_signature);

  [[nodiscard]] std::uint64_t allow_large_local();
  /// Settles the local size and what can be promised.
  [[nodiscard]] sdk::LaunchView prepare(const tenon_launch& launch) const;
  /// The best code there is for a launch that is being submitted. Launches that keep coming get better code.
  Code choose(const sdk::LaunchView& launch);
  /// Whether `choose` may come to give other code in place of this.
  [[nodiscard]] bool may_improve(const Code& code) const { return code == general_ && variants_.is_open(); }

  const Program& program;
  const sdk::Signature& signature;

 private:
  struct Variant {
    Module module;
    Code code;
  };

  void choose_local(tenon_grid& grid) const;
  [[nodiscard]] Variant build(sdk::Target target, tenon_stop stop) const;
  std::uint64_t allow_large_local(const Code& code) const;

  const std::uint32_t multiprocessors_;
  const bool reads_much_;
  const Code general_;
  std::atomic<bool> has_large_local_ = false;
  std::atomic<std::chrono::steady_clock::time_point> last_general_launch_;
  sdk::Variants<Variant> variants_;
};

}  // namespace tenon::cuda
