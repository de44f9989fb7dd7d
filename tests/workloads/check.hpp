// Compares a workload's result with its reference.
#pragma once

#include <string>

#include "references.hpp"

namespace tenon::workloads {

/// Throws for a workload that has no reference.
Expected compute_reference(const Workload& workload, const Values& inputs);

/// Empty if one launch on `inputs` rightly gave `outputs`, else the difference.
std::string find_mismatch(const Values& inputs, const Values& outputs, const Expected& expected);

}  // namespace tenon::workloads
