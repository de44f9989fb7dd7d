// One kernel, compiled once, runs on every device found. Each result is checked.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <print>
#include <tenon/tenon.hpp>
#include <vector>

namespace {

constexpr const char* source = R"(
__kernel void axpy(__global float* y, __global const float* x, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
)";

double milliseconds(const auto& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main() try {
  const tenon::Engine engine;
  tenon::Kernel axpy;
  const double compile_time = milliseconds([&] { axpy = engine.compile(source); });

  const int n = 1 << 20;
  std::vector<float> x(n);
  std::iota(x.begin(), x.end(), 0.0F);
  std::println("y += 2 * x on {} floats, with the copies in and out", n);
  std::println("Started {} and compiled for it in {:.1f} ms; a first run elsewhere does that too.\n",
               engine.device().id(), compile_time);
  std::println("{:10} {:>12} {:>12}  {:7} {}", "device", "first run", "second run", "result", "name");

  bool all_right = true;
  for (const tenon::Device& device : engine.devices()) {
    std::vector<float> y(n, 1.0F);
    const auto run = [&] { engine.execute(axpy, {.global = n, .device = device.id()}, y, x, 2.0F, n); };
    const double first = milliseconds(run);
    const double second = milliseconds(run);

    const bool right = std::ranges::equal(y, x, [](float result, float input) { return result == 1 + (4 * input); });
    all_right = all_right && right;
    std::println("{:10} {:9.2f} ms {:9.2f} ms  {:7} {}", device.id(), first, second, right ? "right" : "WRONG",
                 device.info().name);
  }
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
