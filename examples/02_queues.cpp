// Buffers and queues: one queue copies the next piece in while another computes. Events keep them in order.
#include <cstdio>
#include <numeric>
#include <print>
#include <tenon/tenon.hpp>

int main() try {
  const tenon::Engine engine;
  const tenon::Context context = engine.device().create_context();
  const tenon::Kernel twice = context.compile("__kernel void twice(__global int* x) { x[get_global_id(0)] *= 2; }");
  const tenon::Queue copies = context.create_queue();
  const tenon::Queue kernels = context.create_queue({.profiling = true});

  constexpr std::size_t piece = 1 << 18;
  constexpr std::size_t total = 4 * piece;
  const tenon::HostSpan<int> host = context.allocate_pinned<int>(total);
  std::iota(host.begin(), host.end(), 0);
  const tenon::Buffer<int> buffer = context.allocate<int>(total);

  tenon::Event last;
  for (std::size_t start = 0; start < total; start += piece) {
    const tenon::Buffer<int> part = buffer.view(start, piece);
    kernels.await(copies.write_async(part, host.subspan(start, piece)));
    last = kernels.launch(twice, {.global = piece}, part);
  }
  kernels.read(host, buffer);

  std::println("sum: {}", std::accumulate(host.begin(), host.end(), 0LL));
  std::println("the last kernel took {:.1f} us", std::chrono::duration<double, std::micro>(last.duration()).count());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
