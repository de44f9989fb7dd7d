#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <iostream>

#include "support/serialized.hpp"
#include "support/support.hpp"

namespace tenon::test {

inline constexpr const char* add_opencl = "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }";

/// Keeps a GPU busy until the host opens the gate, or for about 10 seconds.
class Gate {
 public:
  explicit Gate(const Context& context)
      : flag_(context.allocate_pinned<int>(1)), kernel_(context.compile(R"(
          __global__ void hold(volatile int* open) {
            for (const long long start = clock64(); *open == 0 && clock64() - start < 20000000000;) __nanosleep(10000);
          })")) {
    skip_if_the_gpu_is_serialized();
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

/// An engine that counts the variants that it has loaded.
struct VariantWatch {
  VariantWatch() : engine(options()) {}
  ~VariantWatch() { engine.close(); }

  EngineOptions options() {
    EngineOptions watching = isolated_options({{"log.level", "debug"}});
    watching.log = [this](auto /*level*/, std::string_view text) {
      if (text.contains("specialized")) ++loaded;
    };
    return watching;
  }

  std::atomic<int> loaded = 0;
  Engine engine;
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
