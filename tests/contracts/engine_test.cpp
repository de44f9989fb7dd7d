// The engine: choosing a backend, and running a kernel in one call.
#include <thread>

#include "common.hpp"
#include "stall.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(EngineContract);

TEST_P(EngineContract, ListsItsBackendAndDefaultsToAGpuElseTheCpu) {
  EXPECT_THAT(engine.available_backends(), testing::Contains(device.info().backend));
  EXPECT_EQ(engine.device(), engine.primary_gpu().value_or(engine.device("cpu")));
  EXPECT_EQ(engine.default_backend(), engine.device().info().backend);
}

TEST_P(EngineContract, HostMemoryGoesInAndComesBackUnlessItIsConst) {
  const Kernel axpy = engine.compile_async(axpy_source, {.device = selector}).get();
  Floats y{1, 2, 3, 4};
  const Floats x{10, 20, 30, 40};
  const Execution done = engine.execute(axpy, {.global = 4, .device = selector}, y, x, 2.0F, 3);
  EXPECT_THAT(y, ElementsAre(21, 42, 63, 4));
  EXPECT_EQ(done.device, device);
  EXPECT_FALSE(done.kernel_time);

  engine.execute(axpy, {.global = 4, .device = selector}, std::as_const(y), x, 2.0F, 4);
  EXPECT_THAT(y, ElementsAre(21, 42, 63, 4));
  engine.execute(axpy, {.global = 2, .device = selector}, Arguments{std::span(y).subspan(1, 2), x, -2, 2});
  EXPECT_THAT(y, ElementsAre(21, 22, 23, 4));
}

TEST_P(EngineContract, OneKernelObjectRunsOnEveryDevice) {
  const Kernel add = compile(add_source);
  Ints x(3);
  for (const Device& other : engine.devices()) {
    EXPECT_EQ(engine.execute(add, {.global = 3, .device = other.id()}, x, 1).device, other);
  }
  EXPECT_THAT(x, Each(engine.devices().size()));
}

TEST_P(EngineContract, ExecuteFollowsABufferAndItsQueuedWork) {
  const Context own = device.create_context();
  const Kernel append = own.compile(append_source);
  const auto x = own.upload(Ints{0});
  own.default_queue().launch(append, {.global = 1}, x, 1);
  EXPECT_EQ(engine.execute(append, {.global = 1}, x, 2).device, device);
  EXPECT_THAT(own.default_queue().read(x), ElementsAre(12));
}

TEST_P(EngineContract, ExecuteAsyncTakesSizesOffsetPriorityAndProfiling) {
  const Kernel ids = compile(R"(kernel void ids(global int* out) {
    out[get_global_id(0)] = 100 * get_local_size(0) + 10 * get_group_id(0) + get_local_id(0); })");
  Ints out(6);
  const ExecuteOptions options{
      .global = 4, .local = 2, .offset = 2, .device = selector, .priority = Priority::high, .profiling = true};
  const Execution done = engine.execute_async(ids, options, out).get();
  EXPECT_THAT(out, ElementsAre(0, 0, 200, 201, 210, 211));
  EXPECT_GT(done.kernel_time.value(), 0ns);
}

TEST_P(EngineContract, ExecuteAsyncOwnsItsValuesAndItsFutureWaits) {
  const Kernel kernel = compile("kernel void k(global int2* out, global const int2* in, int2 v) { *out = *in + v; }");
  Stall stall(queue);
  context.await(stall.event());
  Ints out(2);
  {
    std::array<int, 2> vector{1, 2};
    const auto pending = engine.execute_async(kernel, {.global = 1, .device = selector}, out, Ints{10, 20}, vector);
    vector = {};
    EXPECT_EQ(pending.wait_for(5ms), std::future_status::timeout);
    stall.release();
  }
  EXPECT_THAT(out, ElementsAre(11, 22));
}

TEST_P(EngineContract, EachMistakeHasItsOwnKindOfError) {
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"the source is empty"}, [&] { (void)compile(" \n"); }));
  EXPECT_TRUE(throws(ErrorKind::compilation, {"bad.cl:2:", "missing"}, [&] {
    (void)engine.compile_async({"kernel void k(global int* x) {\n  *x = missing;\n}", "bad.cl"}, {.device = selector})
        .get();
  }));
  const Kernel add = compile(add_source);
  Ints x{1};
  const auto execute = [&](const Kernel& kernel, ExecuteOptions options, auto value) {
    options.global = 1;
    return [=, this, &x] { engine.execute_async(kernel, options, x, value).get(); };
  };
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"argument 2 'n'"}, execute(add, {.device = selector}, 0.5)));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"handle is empty"}, execute({}, {.device = selector}, 1)));
  EXPECT_TRUE(throws(ErrorKind::unavailable, {"abacus"}, execute(add, {.device = "abacus"}, 1)));
  EXPECT_TRUE(throws(ErrorKind::cancelled, {"add"}, execute(add, {.device = selector, .stop = stopped_token()}, 1)));
  EXPECT_TRUE(throws(ErrorKind::timed_out, {"add"}, execute(add, {.device = selector, .timeout = 0s}, 1)));
  EXPECT_THAT(x, ElementsAre(1));
  execute(add, {.device = selector, .timeout = 1h, .stop = std::stop_source().get_token()}, 1)();
  EXPECT_THAT(x, ElementsAre(2));
}

TEST_P(EngineContract, AnExecuteThatWaitsItsTurnTimesOutAndNeverRuns) {
  const Kernel add = compile(add_source);
  Ints x{1};
  const auto buffer = context.upload(x);
  Stall stall(queue);
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { engine.execute(add, {.global = 1, .timeout = 5ms}, buffer, 1); }));
  context.await(stall.event());
  EXPECT_TRUE(throws(ErrorKind::timed_out, {},
                     [&] { engine.execute(add, {.global = 1, .device = selector, .timeout = 5ms}, x, 1); }));
  stall.release();
  engine.synchronize();
  EXPECT_THAT(x, ElementsAre(1));
  EXPECT_THAT(queue.read(buffer), ElementsAre(1));
}

TEST_P(EngineContract, ThreadsExecuteOneKernelAtOnce) {
  const Kernel add = compile(add_source);
  std::vector<Ints> results(4, Ints(100));
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (int step = 0; Ints& x : results) {
      threads.emplace_back([&, n = ++step] {
        for (int round = 0; round < 50; ++round) engine.execute(add, {.global = 100, .device = selector}, x, n);
      });
    }
  }
  for (int step = 0; const Ints& x : results) EXPECT_THAT(x, Each(50 * ++step));
}

TEST_P(EngineContract, CloseFinishesTheWorkAndEndsEveryHandle) {
  const Kernel add = compile(add_source);
  const auto x = context.upload(Ints{1});
  Ints result{0};
  queue.launch(add, {.global = 1}, x, 1);
  const Event read = queue.read_async(result, x);
  EXPECT_FALSE(engine.is_closed());
  engine.close_async().get();
  engine.close();
  EXPECT_THAT(result, ElementsAre(2));
  EXPECT_TRUE(read.is_complete());
  EXPECT_TRUE(engine.is_closed());
  EXPECT_TRUE(context.is_closed());
  for (const auto& use : std::vector<std::function<void()>>{
           [&] { (void)engine.devices(); }, [&] { (void)engine.compile(add_source); },
           [&] { engine.execute(add, {.global = 1}, x, 1); }, [&] { (void)device.create_context(); },
           [&] { queue.launch(add, {.global = 1}, x, 1); }, [&] { engine.synchronize(); }}) {
    EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"closed"}, use));
  }
}

TENON_BACKEND_SUITE_ON(RunningLaunch, "cpu");

/// Uninterrupted, it would run for days.
constexpr const char* endless_grid = R"(kernel void k(global volatile int* ticks) {
  for (int i = 0; i < 100; ++i) atomic_inc(ticks); })";

TEST_P(RunningLaunch, StopsBetweenGroupsAndThenLeavesHostMemoryAlone) {
  const Kernel kernel = compile(endless_grid);
  Ints ticks{0};
  std::stop_source stop;
  auto pending =
      engine.execute_async(kernel, {.global = 1ULL << 40, .device = selector, .stop = stop.get_token()}, ticks);
  while (std::atomic_ref(ticks[0]) == 0) std::this_thread::yield();
  stop.request_stop();
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { pending.get(); }));
  ticks[0] = 0;
  std::this_thread::sleep_for(10ms);
  EXPECT_EQ(std::atomic_ref(ticks[0]), 0);
}

TEST_P(RunningLaunch, TimesOutAndFailsWhatFollows) {
  const Kernel kernel = compile(endless_grid);
  const auto ticks = context.upload(Ints{0});
  const auto untouched = context.upload(Ints{1});
  const Event launch = queue.launch(kernel, {.global = 1ULL << 30, .timeout = 10ms}, ticks);
  const Event later = queue.fill(untouched, 2);
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { later.wait(); }));
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { launch.wait(); }));
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { queue.finish(); }));
  EXPECT_THAT(queue.read(untouched), ElementsAre(1));
}

}  // namespace
}  // namespace tenon::test
