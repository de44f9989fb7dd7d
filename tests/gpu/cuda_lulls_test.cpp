// Kernels that wait for the host or for one another, beside driver calls that wait for the whole device. On a real GPU.
#include <future>
#include <thread>

#include "helpers.hpp"

namespace tenon::test {
namespace {

using namespace std::chrono_literals;
using testing::Each;

TENON_BACKEND_SUITE_ON(CudaLulls, "cuda");

TEST_P(CudaLulls, AVariantLoadsBetweenKernelsThatWaitForLaterLaunches) {
  skip_if_the_gpu_is_serialized();
  VariantWatch watch;
  const Context own = watch.engine.context(selector);
  // It counts turns of its loop, since a clock would also run while other processes have the GPU.
  const Program program = own.build(R"(
      __global__ void await(volatile int* turn, int* late, int wanted) {
        for (int polls = 0; *turn < wanted && !*late; __nanosleep(10000)) *late = ++polls > 1000000;
      }
      __global__ void pass(int* turn, int next) { *turn = next; })");
  const Kernel await = program.kernel("await");
  const Kernel pass = program.kernel("pass");
  std::array<Kernel, 4> adds;
  for (Kernel& add : adds) add = own.compile(add_opencl);
  const Queue waiting = own.create_queue();
  const Queue passing = own.create_queue();
  const auto turn = own.upload(std::vector{0});
  const auto late = own.upload(std::vector{0});
  const auto x = own.upload(std::vector<int>(64));
  int turns = 0;
  for (const auto end = std::chrono::steady_clock::now() + 60s;
       watch.loaded < 4 && std::chrono::steady_clock::now() < end;) {
    waiting.launch(await, {.global = 1}, turn, late, ++turns);
    std::this_thread::sleep_for(300us);
    passing.launch(adds.at(watch.loaded % 4), {.global = 64}, x, 1);
    passing.launch(pass, {.global = 1}, turn, turns);
    waiting.finish();
  }
  EXPECT_EQ(watch.loaded, 4);
  EXPECT_THAT(waiting.read(late), Each(0));
  EXPECT_THAT(passing.read(x), Each(turns));
}

TEST_P(CudaLulls, LaunchesGoOnWhileAVariantAndABuildWait) {
  const Kernel add = compile(add_opencl);
  const auto x = context.upload(std::vector<int>(64));
  std::future<Program> building;
  Gate gate(context);
  const Event held = gate.hold(context.create_queue());
  building = context.build_async(add_opencl);
  for (const auto end = std::chrono::steady_clock::now() + 1s; std::chrono::steady_clock::now() < end;)
    queue.launch(add, {.global = 64}, x, 1).wait();
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { (void)compile(add_opencl, {.timeout = 50ms}); }));
  EXPECT_FALSE(held.is_complete());
  gate.open();
  EXPECT_THAT(building.get().kernel_names(), Each("add"));
}

TEST_P(CudaLulls, DroppingCodeMemoryAndContextsWaitsForNoKernel) {
  Context other = device.create_context();
  Kernel dropped = other.compile(add_opencl);
  Gate gate(context);
  const Event held = gate.hold(queue);
  dropped = {};
  std::ignore = other.allocate_pinned<int>(1 << 20);
  std::ignore = other.upload(std::vector<int>(1 << 24));
  other.close();
  other = {};
  EXPECT_FALSE(held.is_complete());
}

TEST_P(CudaLulls, AKernelsFirstLaunchWaitsForNoOther) {
  const Context other = device.create_context();
  const Program program = other.build(R"(
      kernel void plain(global int* x) { ++*x; }
      kernel void deep(global int* x) {
        volatile int stack[1000];
        for (int i = 0; i < 1000; ++i) stack[i] = i;
        *x = stack[*x + 40];
      })");
  const Kernel deep = program.kernel("deep");
  const auto x = other.upload(std::vector{1});
  Gate gate(context);
  const Event held = gate.hold(queue);
  other.default_queue().launch(program.kernel("plain"), {.global = 1}, x);
  other.default_queue().launch(deep, {.global = 1}, x);
  EXPECT_THAT(other.default_queue().read(x), Each(42));
  EXPECT_FALSE(held.is_complete());
}

TEST_P(CudaLulls, TheFirstLaunchThatCanPrintWaitsForNoOther) {
  const Kernel kernel = compile(R"(kernel void k(global int* x) { if (++*x == 0) printf("never"); })");
  const auto x = context.upload(std::vector{1});
  Gate gate(context);
  const Event held = gate.hold(context.create_queue());
  queue.launch(kernel, {.global = 1}, x);
  EXPECT_THAT(queue.read(x), Each(2));
  EXPECT_FALSE(held.is_complete());
}

TEST_P(CudaLulls, NewQueuesWaitForNoKernel) {
  Gate gate(context);
  const Event held = gate.hold(queue);
  std::vector<Queue> queues(200);
  for (Queue& made : queues) made = context.create_queue();
  EXPECT_FALSE(held.is_complete());
  gate.open();
}

TEST_P(CudaLulls, CodeThatNothingRefersToIsUnloaded) {
  const auto x = context.allocate<int>(1);
  // Together these programs would not fit.
  for (std::size_t turn = 0; turn <= device.info().memory_bytes >> 30; ++turn) {
    const Kernel kernel = compile("__device__ int table[1 << 28]; __global__ void k(int* x) { *x = ++table[*x & 1]; }");
    queue.launch(kernel, {.global = 1}, x);
    ASSERT_THAT(queue.read(x), Each(1));
  }
}

}  // namespace
}  // namespace tenon::test
