#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>

#include "support/support.hpp"

namespace tenon::test {

inline constexpr const char* add_opencl = "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }";

/// Keeps a GPU busy until the host opens the gate, or for at most 20 seconds.
class Gate {
 public:
  explicit Gate(const Context& context)
      : flag_(context.allocate_pinned<int>(1)), kernel_(context.compile(R"(
          __global__ void hold(volatile int* open) {
            for (int waited = 0; *open == 0 && waited < 200000; ++waited) __nanosleep(100000);
          })")) {
    flag_[0] = 0;
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    open();
    if (held_) held_.wait();
  }

  Event hold(const Queue& queue) {
    held_ = queue.launch(kernel_, {.global = 1}, queue.context().import_buffer<int>(flag_.data(), 1));
    queue.flush();
    return held_;
  }
  void open() { *static_cast<volatile int*>(flag_.data()) = 1; }

 private:
  HostSpan<int> flag_;
  Kernel kernel_;
  Event held_;
};

/// Runs the current test again in a new process, and there calls `body`, which may spoil the process.
inline void in_own_process(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    body();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace tenon::test
