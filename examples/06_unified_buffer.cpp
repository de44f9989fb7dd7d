// A unified buffer follows a kernel from device to device, and is copied only where it is stale.
#include <cstdio>
#include <print>
#include <tenon/tenon.hpp>

int main() try {
  const tenon::Engine engine;
  const tenon::Kernel count = engine.compile("__kernel void count(__global int* x) { ++x[get_global_id(0)]; }");
  const tenon::UnifiedBuffer<int> counts(1024);

  int launches = 0;
  for (const tenon::Device& device : engine.devices()) {
    for (int again = 0; again < 10; ++again, ++launches) {
      engine.execute(count, {.global = counts.size(), .device = device.id()}, counts);
    }
    std::println("after 10 launches on {}: {} transfer(s) in all", device.id(), counts.transfers());
  }
  const int counted = counts.read().back();
  std::println("the buffer counted {} of {} launches", counted, launches);
  return counted == launches ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
