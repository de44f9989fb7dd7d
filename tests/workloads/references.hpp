// What each workload computes, in plain C++.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>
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

template <class T>
std::span<const T> elements(const Value& value) {
  return {reinterpret_cast<const T*>(value.bytes.data()), value.bytes.size() / sizeof(T)};
}

struct Inputs {
  template <class T = float>
  [[nodiscard]] std::span<const T> array(const std::string& name) const {
    const auto found = std::ranges::find(values, name, &Value::name);
    if (found == values.end()) throw std::runtime_error(workload.name + " has no parameter " + name);
    return elements<T>(*found);
  }
  [[nodiscard]] double real(const std::string& name) const { return array(name)[0]; }
  [[nodiscard]] std::ptrdiff_t integer(const std::string& name) const { return array<int>(name)[0]; }

  const Workload& workload;
  const Values& values;
};

/// By the name of the workload.
using References = std::map<std::string, Expected (*)(const Inputs&)>;

References algebra_references();
References data_references();
References finance_references();
References learning_references();
References signal_references();
References simulation_references();
References held_out_references();

}  // namespace tenon::workloads
