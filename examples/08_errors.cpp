// What mistakes and cancellation look like. Each is an exception of its own type, and the engine works on.
#include <cstdio>
#include <print>
#include <stop_token>
#include <tenon/tenon.hpp>
#include <vector>

template <class Expected>
void show(const char* title, const auto& action) {
  try {
    action();
  } catch (const Expected& error) {
    std::println("-- {}\n{}\n", title, error.what());
  }
}

int main() try {
  const tenon::Engine engine;
  const tenon::Kernel fill = engine.compile("__kernel void fill(__global float* x) { x[get_global_id(0)] = 7; }");
  std::vector<float> floats(4);
  std::vector<double> doubles(4);
  const std::stop_source cancel;
  cancel.request_stop();

  show<tenon::CompilationError>("a mistake in the source", [&] {
    return engine.compile({"__kernel void broken(__global int* x) {\n  *x = missing;\n}", "broken.cl"});
  });
  show<tenon::InvalidArgument>("the wrong type", [&] { engine.execute(fill, {.global = 4}, doubles); });
  show<tenon::Unavailable>("no such device", [&] { engine.execute(fill, {.global = 4, .device = "abacus"}, floats); });
  show<tenon::Cancelled>("cancelled", [&] { engine.execute(fill, {.global = 4, .stop = cancel.get_token()}, floats); });

  engine.execute(fill, {.global = 4}, floats);
  std::println("still working: {}", floats.back());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
