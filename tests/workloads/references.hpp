// What each workload computes, in plain C++.
#pragma once

#include <string>
#include <vector>

#include "workload.hpp"

namespace tenon::workloads {

struct Expected {
  /// The buffer that the kernel writes. It must leave the others as they were.
  std::string buffer;
  std::vector<double> values;
  /// The share of values that may differ, where a last-bit difference in rounding can change a result entirely.
  double outliers = 0;
};

/// Throws for a workload that has no reference.
Expected compute_reference(const Workload& workload, const Values& inputs);

/// Empty if one launch on `inputs` rightly gave `outputs`, else the difference.
std::string find_mismatch(const Values& inputs, const Values& outputs, const Expected& expected);

}  // namespace tenon::workloads
