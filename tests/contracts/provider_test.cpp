// The provider: devices and their records, typed kernels and unified buffers.
#include "common.hpp"
#include "stall.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(ProviderContract);

TEST_P(ProviderContract, FindsTheDeviceInEveryWay) {
  const DeviceInfo& info = device.info();
  EXPECT_THAT(engine.devices_async().get(), testing::Contains(device));
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { (void)engine.devices_async(stopped_token()).get(); }));
  EXPECT_EQ(engine.device(info.backend + ":" + to_string(info.type)), device);
  EXPECT_EQ(engine.device(info.backend + ":" + info.name), device);
  EXPECT_FALSE(engine.find_device(info.backend + ":99"));
  EXPECT_EQ(engine.cpu_device().value().id(), "cpu:0");
  if (info.type == DeviceType::gpu) {
    EXPECT_EQ(engine.primary_gpu().value().info().type, DeviceType::gpu);
  }
}

TEST_P(ProviderContract, ARegisteredDeviceGoesByItsName) {
  const Engine other(isolated_options({{"backends." + device.info().backend + ".enabled", "false"}}));
  other.register_device(device, "Borrowed");
  other.register_device(device);
  EXPECT_EQ(other.device("borrowed"), device);
  EXPECT_EQ(other.device(device.info().name), device);
  EXPECT_THAT(other.devices(), testing::Contains(device));
  Ints x{1};
  other.execute(other.compile(add_source, {.device = "borrowed"}), {.global = 1, .device = "borrowed"}, x, 2);
  EXPECT_THAT(x, ElementsAre(3));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"selector"}, [&] { other.register_device(device, "cpu:7"); }));
}

TEST_P(ProviderContract, TheRecordHoldsWhatTheDeviceDoes) {
  const DeviceInfo& info = device.info();
  for (const std::string& text : {info.name, info.vendor, info.driver}) EXPECT_NE(text, "");
  EXPECT_GT(info.compute_units, 0);
  EXPECT_GE(info.max_group_size, 256);
  EXPECT_GE(info.local_memory_bytes, 16384);
  EXPECT_GE(info.memory_bytes, info.max_allocation_bytes);
  EXPECT_LE(device.free_memory().value_or(0), info.memory_bytes);
  EXPECT_EQ(device.free_memory().has_value(), info.backend != "opencl");
  EXPECT_EQ(info.fp64, std::ranges::count(info.extensions, "cl_khr_fp64") == 1);
  EXPECT_EQ(info.shares_host_memory, info.type == DeviceType::cpu);
  if (info.type == DeviceType::gpu) {
    EXPECT_EQ(info.uuid.size(), 36);
    EXPECT_EQ(info.warp_width, 32);
  }
  EXPECT_TRUE(throws(ErrorKind::out_of_memory, {selector},
                     [&] { (void)context.allocate<char>(info.max_allocation_bytes + 1); }));

  const RuntimeInfo summary = engine.info();
  EXPECT_EQ(summary.version, version());
  EXPECT_EQ(summary.default_device, engine.device().id());
  EXPECT_THAT(summary.backends, testing::Contains(info.backend));
  EXPECT_GE(summary.memory_bytes, info.memory_bytes);
  // The processor appears under both cpu and opencl.
  EXPECT_LT(summary.device_count, engine.devices().size());
}

TEST_P(ProviderContract, EngineWideOptionsAreDefaultsForEachBuild) {
  EngineOptions options = isolated_options();
  options.compile = {.device = selector, .defines = {"TENS=10", "ONES=1"}};
  const Engine tuned(options);
  const Kernel kernel = tuned.compile("kernel void k(global int* x) { *x = TENS + ONES; }", {.defines = {"ONES=2"}});
  Ints x{0};
  tuned.execute(kernel, {.global = 1, .device = selector}, x);
  EXPECT_THAT(x, ElementsAre(12));
  EXPECT_EQ(tuned.probe(device.info().backend).status, PluginStatus::ready);
}

constexpr const char* square_source = R"(
  kernel void unused() {}
  kernel void square(global const int* in, global float* out, ulong n) {
    size_t i = get_global_id(0);
    if (i < n) out[i] = in[i] * in[i];
  })";

TEST_P(ProviderContract, ATypedKernelConvertsByDefault) {
  const KernelDefinition definition{"squares", square_source, "square", Language::opencl_c};
  const TypedKernel<Ints, Floats> squares(engine, definition, {.compile = {.device = selector}});
  EXPECT_EQ(squares.name(), "squares");
  EXPECT_EQ(squares.kernel().name(), "square");
  EXPECT_EQ(squares.device(), device);
  EXPECT_THAT(squares({1, 2, 3}), ElementsAre(1, 4, 9));
  EXPECT_THAT(squares({}), testing::IsEmpty());
  EXPECT_THAT(squares.async({5}).get(), ElementsAre(25));
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { squares({1}, stopped_token()); }));

  const TypedKernel<int, float> one(engine, "one", square_source, {.compile = {.entry = "square", .device = selector}});
  EXPECT_EQ(one(7), 49);
  const TypedKernel<Ints, Ints> wrong(engine, definition, {.compile = {.device = selector}});
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'out'", "holds int"}, [&] { wrong({1}); }));
}

TEST_P(ProviderContract, ATypedKernelsOutputStartsAsItsTypeDoes) {
  struct Seven {
    int value = 7;
  };
  const char* source =
      "kernel void k(global const int* in, global T* out) { ((global int*)out)[get_global_id(0)] += *in; }";
  const auto with = [&](const std::string& type) {
    return CompileOptions{.device = selector, .defines = {"T=" + type}};
  };
  const TypedKernel<Ints, Ints> plain(engine, "plain", source, {.compile = with("int")});
  for (int round = 0; round < 2; ++round) EXPECT_THAT(plain({5, 0}), ElementsAre(5, 5));
  const TypedKernel<Ints, std::vector<Seven>> seven(engine, "seven", source, {.compile = with("void")});
  EXPECT_EQ(seven({5}).at(0).value, 12);
}

TEST_P(ProviderContract, ATypedKernelTakesCustomConverters) {
  const KernelDefinition definition{"squares", square_source, "square"};
  const auto parse = [](const std::string& text) {
    const UnifiedBuffer<float> out(1);
    return Invocation{.global = 1, .arguments = {Ints{std::stoi(text)}, out, 1}, .result = out};
  };
  const auto print = [](const AnyUnifiedBuffer& result) {
    return std::to_string(std::lround(result.read<float>()[0]));
  };
  const CompileOptions here{.device = selector};
  EXPECT_EQ((TypedKernel<std::string, std::string>(engine, definition, {here, true, parse, print})("12")), "144");
  EXPECT_EQ((TypedKernel<std::string, float>(engine, definition, {.compile = here, .input = parse})("3")), 9);
  EXPECT_EQ(
      (TypedKernel<int, float>(
          engine, definition,
          {.compile = here, .output = [](const AnyUnifiedBuffer& result) { return -result.read<float>()[0]; }})(4)),
      -16);
}

TEST(TypedKernels, PreferTheGpuUnlessToldOtherwise) {
  const Engine engine(isolated_options());
  const KernelDefinition definition{"squares", square_source, "square"};
  EXPECT_EQ((TypedKernel<int, float>(engine, definition).device()),
            engine.primary_gpu().value_or(engine.device("cpu")));
  EXPECT_EQ((TypedKernel<int, float>(engine, definition, {.prefer_gpu = false}).device()), engine.device("cpu"));
}

TEST_P(ProviderContract, AUnifiedBufferIsCopiedOnlyWhenStale) {
  const Kernel axpy = compile(axpy_source);
  const Context second = engine.device("cpu").create_context();
  const UnifiedBuffer x(Floats{1, 2});
  const UnifiedBuffer<float> y(2);
  for (int round = 0; round < 3; ++round) queue.launch(axpy, {.global = 2}, y, x, 1, 2);
  EXPECT_EQ(y.transfers(), 1);

  second.default_queue().launch(axpy, {.global = 2}, y, x, 10, 2);
  EXPECT_EQ(y.transfers(), 3);
  engine.execute(axpy, {.global = 2, .device = selector}, y, x, 100, 2);
  EXPECT_EQ(x.transfers(), 2);
  EXPECT_THAT(y.read(), ElementsAre(113, 226));
  EXPECT_THAT(y.read(), ElementsAre(113, 226));
  EXPECT_EQ(y.transfers(), 6);

  x.write(Floats{-1, -2});
  context.create_queue().launch(axpy, {.global = 2}, y, x, 13, 2);
  EXPECT_THAT(y.read(), ElementsAre(100, 200));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"8 bytes"}, [&] { x.write(Floats{1}); }));
}

TEST_P(ProviderContract, ASmallUnifiedBufferKeepsItsDeviceMemoryUnlessALaunchStillNeedsIt) {
  const Kernel axpy = compile(axpy_source);
  const UnifiedBuffer x(Floats{0});
  const auto y = context.upload(Floats{0});
  const auto add_times = [&](float factor, float value) {
    x.write(Floats{value});
    return queue.launch(axpy, {.global = 1}, y, x, factor, 1);
  };
  add_times(1, 1).wait();
  const std::uint64_t used = context.memory_usage().used_bytes;
  add_times(10, 2).wait();
  EXPECT_EQ(context.memory_usage().used_bytes, used);
  Stall stall(queue);
  add_times(100, 3);
  add_times(1000, 4);
  stall.release();
  EXPECT_THAT(queue.read(y), ElementsAre(4321));
}

TEST_P(ProviderContract, ALargeUnifiedBufferIsRewrittenWhileALaunchStillNeedsItsOldData) {
  const Kernel axpy = compile(axpy_source);
  constexpr std::size_t count = 1 << 18;
  const UnifiedBuffer x(Floats(count, 1));
  const UnifiedBuffer<float> y(count);
  queue.launch(axpy, {.global = count}, y, x, 1, count).wait();
  Stall stall(queue);
  queue.launch(axpy, {.global = count}, y, x, 10, count);
  x.write(Floats(count, 2));
  stall.release();
  queue.launch(axpy, {.global = count}, y, x, 100, count);
  EXPECT_TRUE(y.read() == Floats(count, 211));
  EXPECT_EQ(x.transfers(), 2);
  context.close();
  EXPECT_TRUE(x.read() == Floats(count, 2));
}

TEST_P(ProviderContract, AUnifiedBufferWaitsForAUseThatAFailedQueueSkipped) {
  const Kernel add = compile(add_source);
  const UnifiedBuffer x(Ints{1});
  const Queue failed = context.create_queue();
  failed.launch(add, {.global = 1, .stop = stopped_token()}, x, 1000);
  EXPECT_THROW(failed.finish(), Cancelled);
  Stall stall(queue);
  queue.launch(add, {.global = 1}, x, 10);
  failed.launch(add, {.global = 1, .stop = stopped_token()}, context.allocate<int>(1), 0);
  failed.launch(add, {.global = 1}, x, 100);
  EXPECT_THROW(failed.finish(), Cancelled);
  auto read = std::async(std::launch::async, [&] { return x.read(); });
  EXPECT_EQ(read.wait_for(20ms), std::future_status::timeout);
  stall.release();
  EXPECT_THAT(read.get(), ElementsAre(11));
}

TEST_P(ProviderContract, AUnifiedBufferOutlivesTheContextThatWroteIt) {
  const Kernel add = compile(add_source);
  const UnifiedBuffer x(Ints{1});
  const Context brief = device.create_context();
  brief.default_queue().launch(add, {.global = 1}, x, 10);
  brief.close();
  queue.launch(add, {.global = 1}, x, 100);
  engine.close();
  EXPECT_THAT(x.read(), ElementsAre(111));
}

TEST_P(ProviderContract, SynchronizeCoversEveryContextAndCanBeCancelled) {
  const Context other = device.create_context();
  Stall stall(other.create_queue());
  std::stop_source stop;
  auto cancelled = engine.synchronize_async(stop.get_token());
  EXPECT_EQ(cancelled.wait_for(5ms), std::future_status::timeout);
  stop.request_stop();
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { cancelled.get(); }));
  stall.release();
  engine.synchronize();
  EXPECT_TRUE(stall.event().is_complete());
}

}  // namespace
}  // namespace tenon::test
