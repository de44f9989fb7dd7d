// CUDA C++: a template kernel, instantiated by name.
#include <cstdio>
#include <print>
#include <tenon/tenon.hpp>
#include <vector>

constexpr const char* source = R"(
template <class T, int Exponent>
__global__ void power(T* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  T result = 1;
  for (int k = 0; k < Exponent; ++k) result *= x[i];
  x[i] = result;
}
)";

int main() try {
  const tenon::Engine engine;
  const tenon::Kernel cube = engine.compile(source, {.entry = "power<double, 3>"});

  std::vector<double> x{1, 2, 3, 4};
  // `global` counts threads, not blocks: this is <<<2, 32>>>.
  engine.execute(cube, {.global = 64, .local = 32}, x, x.size());
  std::println("cubes: {} {} {} {}", x[0], x[1], x[2], x[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
