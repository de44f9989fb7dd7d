// The compiler can give a variant several forms, which tile it in different ways and give the same results. Which is
// quickest depends on the data and the processor, so each in turn takes on the leader, on halves of real batches.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <tenon/sdk/background.hpp>
#include <tenon/sdk/host.hpp>
#include <tenon/sdk/host_kernel.hpp>

#include "score.hpp"

namespace tenon::cpu {

/// Thread-safe.
class Contest {
 public:
  using Build = std::function<sdk::HostKernel(std::uint32_t form, tenon_stop)>;

  /// With `only_form`, that one runs and there is no contest.
  Contest(sdk::Host host, std::string name, Build build, std::optional<std::uint32_t> only_form, tenon_stop stop);

  [[nodiscard]] const sdk::HostKernel& leader() const { return *leader_.load(std::memory_order_acquire); }
  /// Batches are best a multiple of this.
  [[nodiscard]] std::uint32_t bundle() const { return bundle_with(challenger_.load(std::memory_order_acquire)); }
  void run(const tenon_launch& launch, std::uint64_t first, std::uint64_t end);

 private:
  [[nodiscard]] std::uint32_t bundle_with(const sdk::HostKernel* challenger) const;
  void compare(const sdk::HostKernel& challenger, const tenon_launch& launch, std::uint64_t first, std::uint64_t end);
  void enter_next_form(tenon_stop stop);

  const sdk::Host host_;
  const std::string name_;
  const Build build_;

  std::atomic<const sdk::HostKernel*> leader_ = nullptr;
  std::atomic<const sdk::HostKernel*> challenger_ = nullptr;
  std::atomic<std::uint32_t> turns_ = 0;

  std::mutex mutex_;
  std::deque<sdk::HostKernel> forms_;  ///< Those that lost stay, since other threads may still be in them.
  std::chrono::nanoseconds compile_time_{};
  Score score_;
  sdk::BackgroundCompiler background_;
};

}  // namespace tenon::cpu
