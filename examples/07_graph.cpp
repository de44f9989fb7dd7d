// A graph: commands recorded once, replayed with one call, and given new arguments without recording again.
#include <cstdio>
#include <print>
#include <tenon/tenon.hpp>
#include <vector>

constexpr const char* source = R"(
__kernel void add(__global int* x, int term) { x[get_global_id(0)] += term; }
__kernel void scale(__global int* x, int factor) { x[get_global_id(0)] *= factor; }
)";

int main() try {
  const tenon::Engine engine;
  const tenon::Context context = engine.context();
  const tenon::Queue queue = context.default_queue();
  const tenon::Program program = context.build(source);
  const tenon::Buffer<int> x = context.upload(std::vector<int>(256, 0));

  const tenon::Graph graph = queue.record([&](const tenon::Queue& recorder) {
    recorder.launch(program.kernel("scale"), {.global = x.size()}, x, 10);
    recorder.launch(program.kernel("add"), {.global = x.size()}, x, 0);
  });
  for (int digit = 1; digit <= 5; ++digit) {
    graph.set_argument(1, "term", digit);
    queue.replay(graph);
  }
  std::println("digits: {}", queue.read(x).front());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
