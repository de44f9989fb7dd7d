// Kernels and shorthands for the contract tests. Few sources keep the drivers' compilers out of the test time.
#pragma once

#include <gmock/gmock.h>

#include <numeric>

#include "support/support.hpp"

namespace tenon::test {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Ints = std::vector<int>;
using Floats = std::vector<float>;

inline constexpr const char* add_source = "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }";

inline constexpr const char* axpy_source = R"(
  kernel void axpy(global float* y, global const float* x, float a, uint n) {
    size_t i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
  })";

/// The digits of x record the order of the launches.
inline constexpr const char* append_source = "kernel void append(global int* x, int digit) { *x = *x * 10 + digit; }";

inline Ints ascending(std::size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

inline std::stop_token stopped_token() {
  std::stop_source source;
  source.request_stop();
  return source.get_token();
}

}  // namespace tenon::test
