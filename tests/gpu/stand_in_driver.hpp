#pragma once

#include <cuda.h>

#include <atomic>
#include <string>

namespace tenon::test {

/// The stand-in driver's variable "tenon_stand_in".
struct StandIn {
  int version = 13000;
  /// This function gives `status` the next `failures` times.
  std::string failing;
  CUresult status = CUDA_ERROR_UNKNOWN;
  std::atomic<int> failures = 0;
  /// Made, and not yet destroyed.
  std::atomic<int> handles = 0;
};

}  // namespace tenon::test
