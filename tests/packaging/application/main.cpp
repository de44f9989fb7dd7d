#include <cstdio>
#include <print>
#include <tenon/tenon.hpp>

int main() try {
  const tenon::Engine engine;
  std::vector<int> x{1, 2, 3};
  engine.execute(engine.compile("kernel void cube(global int* x) { x += get_global_id(0); *x *= *x * *x; }"),
                 {.global = x.size()}, x);
  std::println("{}: {} {} {}", engine.device().id(), x[0], x[1], x[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
