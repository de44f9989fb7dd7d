// A kernel as a plain function from one vector to another.
#include <cstdio>
#include <print>
#include <tenon/tenon.hpp>
#include <vector>

constexpr const char* code = R"(
__kernel void count_bits(__global const uint* in, __global uchar* out) {
  out[get_global_id(0)] = popcount(in[get_global_id(0)]);
}
)";

int main() try {
  const tenon::Engine engine;
  const tenon::TypedKernel<std::vector<unsigned>, std::vector<unsigned char>> count_bits(
      engine, "count bits", code, {.compile = {.device = engine.device().id()}});

  const std::vector<unsigned char> counts = count_bits({0, 1, 255, 0xffffffff});
  std::println("bits set: {} {} {} {}", counts[0], counts[1], counts[2], counts[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
