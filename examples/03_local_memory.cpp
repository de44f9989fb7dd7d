// Work-groups: each sums its part of an array in local memory, with a group size that suits the device.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <numeric>
#include <print>
#include <tenon/tenon.hpp>
#include <vector>

constexpr const char* source = R"(
__kernel void sum(__global int* sums, __global const int* x, int n, __local int* part) {
  int me = get_local_id(0), i = get_global_id(0);
  part[me] = i < n ? x[i] : 0;
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < step) part[me] += part[me + step];
  }
  if (me == 0) sums[get_group_id(0)] = part[0];
}
)";

int main() try {
  const tenon::Engine engine;
  const tenon::Kernel sum = engine.compile(source);

  std::vector<int> x(10'000);
  std::iota(x.begin(), x.end(), 1);
  const std::size_t group = std::bit_floor(std::min(sum.info().max_group_size, 256U));
  std::vector<int> sums((x.size() + group - 1) / group);
  engine.execute(sum, {.global = sums.size() * group, .local = group}, sums, x, x.size(),
                 tenon::local_memory<int>(group));

  std::println("1 + 2 + ... + {} = {}", x.size(), std::accumulate(sums.begin(), sums.end(), 0));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
