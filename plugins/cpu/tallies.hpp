// A thread's own copies of the buffers that a launch only updates; see tenon_host_tally.
#pragma once

#include <array>
#include <tenon/sdk/arguments.hpp>
#include <tenon/sdk/host_kernel.hpp>
#include <vector>

namespace tenon::cpu {

class Tallies {
 public:
  /// Lives while a thread works on one launch, and then moves what its copies hold into the launch's buffers.
  struct Stay {
    Stay() = default;
    Stay(const Stay&) = delete;
    Stay& operator=(const Stay&) = delete;
    ~Stay() { of_this_thread().settle(); }
  };

  static Tallies& of_this_thread();

  /// For the next groups of a launch. Null if its code keeps none.
  tenon_host_tally* lend(const sdk::HostKernel& code, const tenon_launch& launch);

 private:
  void settle() noexcept;

  const tenon_host_kernel* code_ = nullptr;  ///< Null while the copies hold nothing.
  const void* arguments_ = nullptr;
  std::array<tenon_host_tally, TENON_HOST_TALLIES> tallies_{};
  std::array<std::vector<sdk::Block>, TENON_HOST_TALLIES> memory_;
};

}  // namespace tenon::cpu
