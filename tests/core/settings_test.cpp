// What each setting does. Those of the cache, of discovery and of the default device are tested with their subjects.
#include <thread>

#include "fake_backend.hpp"

namespace tenon::test {
namespace {

using Settings = CoreTest;

TEST_F(Settings, TheLogLevelFiltersStandardError) {
  const auto log_with = [&](const std::string& yaml) {
    return log_of([&] {
      const Engine engine = configured(yaml);
      add_fake_backend(engine, "bad", "[broken]", 2000);
      (void)engine.compile("k");
    });
  };
  EXPECT_EQ(log_with(""), "tenon: warning: bad is unavailable: the firmware does not answer\n");
  EXPECT_EQ(log_with("log: {level: off}"), "");
  EXPECT_EQ(log_with("log: {level: error}"), "");
  EXPECT_THAT(log_with("log: {level: info}"), HasSubstr("fake has 1 device"));
  set("TENON_LOG", "DEBUG");
  EXPECT_THAT(log_with("log: {level: off}"), HasSubstr("cache hit"));
}

TEST_F(Settings, TheApplicationCanTakeTheLog) {
  std::vector<std::pair<LogLevel, std::string>> received;
  EngineOptions options = isolated_options();
  options.log = [&](LogLevel level, std::string_view message) { received.emplace_back(level, message); };
  const Engine engine(options);
  add_fake_backend(engine, "bad", "[broken]");
  EXPECT_EQ(log_of([&] { (void)engine.probe("bad"); }), "");
  EXPECT_THAT(received, ElementsAre(testing::Pair(LogLevel::warn, "bad is unavailable: the firmware does not answer")));
}

TEST_F(Settings, CompileSettingsReachThePluginUnlessABuildSaysOtherwise) {
  const std::pair<std::string, std::uint32_t> flags[] = {{"fast_math", TENON_COMPILE_FAST_MATH},
                                                         {"debug", TENON_COMPILE_DEBUG},
                                                         {"line_info", TENON_COMPILE_LINE_INFO},
                                                         {"warnings_as_errors", TENON_COMPILE_WARNINGS_AS_ERRORS}};
  for (const auto& [key, flag] : flags) {
    (void)configured("compile: {optimization: 1, " + key + ": true}").compile("k");
    EXPECT_EQ(fake.source.flags, flag);
    EXPECT_EQ(fake.source.optimization, 1);
  }
  (void)configured("compile: {optimization: 1, fast_math: true}").compile("k", {.optimization = 2, .fast_math = false});
  EXPECT_EQ(fake.source.flags, 0);
  EXPECT_EQ(fake.source.optimization, 2);
}

TEST_F(Settings, ABuildPastItsTimeOrMemoryFailsAndTheNextOneWorks) {
  const Context timed = configured("compile: {timeout: 1}").context("cpu");
  EXPECT_TRUE(throws(ErrorKind::timed_out, {"timed out"}, [&] { (void)timed.compile(endless_source()); }));

  // Unlike the endless source's, this expansion is kept. It would fit under the default limit.
  std::string greedy = "#define TWICE(x) x x\nkernel void k() { ";
  for (int level = 0; level < 23; ++level) greedy += "TWICE(";
  greedy += ";" + std::string(23, ')') + "}";
  const Context capped = configured("compile: {memory_limit: 200MiB}").context("cpu");
  EXPECT_TRUE(throws(ErrorKind::compilation, {"out of memory"}, [&] { (void)capped.compile(greedy); }));
  EXPECT_EQ(capped.compile("kernel void k() {}").name(), "k");
}

TEST_F(Settings, NoMoreCompilerWorkersRunThanAllowed) {
  for (const int workers : {1, 2}) {
    const Engine engine = configured("compile: {workers: " + std::to_string(workers) + "}");
    const Context context = engine.context("cpu");
    std::stop_source stop;
    auto endless = context.build_async(endless_source(), {.stop = stop.get_token()});
    while (engine.cache_info().misses == 0) std::this_thread::sleep_for(1ms);
    auto idle = std::async(std::launch::async, [&] { engine.wait_for_compiles(); });
    EXPECT_EQ(idle.wait_for(20ms), std::future_status::timeout);
    auto second = context.build_async("kernel void k" + std::to_string(workers) + "() {}");
    EXPECT_EQ(second.wait_for(workers == 1 ? 300ms : 100s) == std::future_status::ready, workers == 2);
    stop.request_stop();
    EXPECT_THROW(endless.get(), Cancelled);
    EXPECT_EQ(second.get().kernel_names().size(), 1);
  }
}

TEST_F(Settings, ASubmissionWaitsWhileTheQueueIsFull) {
  std::promise<void> gate;
  fake.during_launch = [open = gate.get_future().share()] { open.wait(); };
  const Context context = configured("queue: {depth: 8}").context();
  const Kernel kernel = context.compile("k");
  std::atomic<int> submitted = 0;
  auto producer = std::async(std::launch::async, [&] {
    for (; submitted < 100; ++submitted) context.default_queue().launch(kernel, {.global = 1});
  });
  while (submitted < 4) std::this_thread::yield();
  EXPECT_EQ(producer.wait_for(20ms), std::future_status::timeout);
  EXPECT_LE(submitted, 8);
  gate.set_value();
  producer.get();
  context.synchronize();
}

TEST_F(Settings, ThePoolKeepsToItsLimitAndIsTrimmedBeforeMemoryRunsOut) {
  const Device device = configured("backends: {fake: {pool_limit: 256KiB}}").device();
  const Context context = device.create_context();
  {
    std::vector<AnyBuffer> buffers(8);
    for (AnyBuffer& buffer : buffers) buffer = context.allocate<char>(64 << 10);
  }
  EXPECT_EQ(fake.allocated, 256 << 10);
  const auto all = device.create_context().allocate<char>(fake_memory_bytes);
  EXPECT_EQ(context.memory_usage().pooled_bytes, 0);
  EXPECT_TRUE(throws(ErrorKind::out_of_memory, {"full"}, [&] { (void)context.allocate<char>(1); }));
}

TEST_F(Settings, ADisabledBackendIsNeverOpened) {
  const Engine engine = configured("backends: {fake: {enabled: false}}");
  EXPECT_THAT(engine.available_backends(), ElementsAre("cpu"));
  EXPECT_TRUE(throws(ErrorKind::unavailable, {"backends.fake.enabled"}, [&] { (void)engine.device("fake"); }));
  EXPECT_EQ(fake.opened, 0);
}

TEST_F(Settings, TheCpuBackendTakesItsThreads) {
  EXPECT_EQ(configured("backends: {cpu: {threads: 3}}").device("cpu").info().compute_units, 3);
}

TEST_F(Settings, ATraceThatCannotBeWrittenIsReported) {
  const Engine engine = configured("trace: {file: /dev/full}");
  (void)engine.compile("k");
  EXPECT_TRUE(throws(ErrorKind::configuration, {"trace file /dev/full", "No space"}, [&] { engine.close(); }));
  EXPECT_THAT(log_of([&] { (void)configured("trace: {file: /dev/full}").compile("k"); }), HasSubstr("No space"));
}

TEST_F(Settings, TwoEnginesWithOneTraceFileKeepBothTraces) {
  {
    const Kernel first = configured("trace: {file: ~/t.json}").compile({"k", "first.cl"});
    const Kernel second = configured("trace: {file: ~/t.json}").compile({"k", "second.cl"});
  }
  EXPECT_THAT(read_file(home.path() / "t.json"), HasSubstr("first.cl"));
  EXPECT_THAT(read_file(home.path() / "t.1.json"), HasSubstr("second.cl"));
}

}  // namespace
}  // namespace tenon::test
