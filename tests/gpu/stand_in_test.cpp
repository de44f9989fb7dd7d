// How the cuda backend meets a driver that fails. Each test has a process of its own, with a stand-in for the driver.
#include <cuda.h>

#include "fail_each_call.hpp"

namespace tenon::test {
namespace {

using testing::Contains;
using testing::Key;

constexpr const char* empty_ptx = ".version 7.0\n.target sm_50\n.visible .entry k() {}\n//";

void with_stand_in(const std::function<void(DriverFaults&)>& body) {
  in_own_process([&] { body(load_faults("libcuda.so.1")); });
}

EngineOptions general_code_only() {
  return isolated_options({{"backends.cuda.specialize", "never"}, {"log.level", "off"}});
}

TEST(StandInDriver, EachFailureNamesItsCallAndLeaksNothing) {
  with_stand_in([](DriverFaults& driver) {
    const auto assemble = [](const Context& context) {
      static int sources = 0;
      std::ignore = context.compile(empty_ptx + std::to_string(++sources));
    };
    fail_each_call(
        driver, CUDA_ERROR_OUT_OF_MEMORY,
        [&](const std::string&) { return use_everything("cuda", general_code_only(), assemble); },
        [](const std::string& function, const Error& error) {
          return std::string_view(error.what()).contains(function + " failed");
        });
  });
}

TEST(StandInDriver, OneThatFailsToStartSaysWhyAndSparesTheRest) {
  with_stand_in([](DriverFaults& driver) {
    driver.plan("cuInit", CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
    const Engine engine(isolated_options({{"backends.opencl.enabled", "false"}}));
    EXPECT_EQ(engine.device().id(), "cpu:0");
    EXPECT_THAT(engine.plugins().front().reason, testing::HasSubstr("cuInit failed: CUDA error 803"));
    EXPECT_EQ(engine.device("cuda").id(), "cuda:0");
  });
}

TEST(StandInDriver, AnOldOneRunsOpenClCAndNamesTheVersionsForTheRest) {
  with_stand_in([](DriverFaults& driver) {
    driver.cuda_version = 12000;
    EXPECT_THAT(use_everything("cuda", general_code_only()), testing::IsEmpty());
    EXPECT_TRUE(throws(ErrorKind::unsupported, {"12.4", "12.0"},
                       [&] { (void)Engine(isolated_options()).compile(empty_ptx, {.device = "cuda"}); }));
  });
}

TEST(StandInDriver, AnotherVersionAssemblesAgain) {
  with_stand_in([](DriverFaults& driver) {
    const auto misses = [] {
      const Engine engine(isolated_options());
      std::ignore = engine.compile(empty_ptx, {.device = "cuda"});
      return engine.cache_info().misses;
    };
    EXPECT_EQ(misses(), 1);
    EXPECT_EQ(misses(), 0);
    driver.cuda_version += 10;
    EXPECT_EQ(misses(), 1);
  });
}

TEST(StandInDriver, PooledMemoryGoesBackBeforeOutOfMemory) {
  with_stand_in([](DriverFaults& driver) {
    const Context context = Engine(isolated_options()).context("cuda");
    std::ignore = context.allocate<int>(1 << 20);
    const int with_one_buffer = driver.handles;
    driver.plan("cuMemAllocFromPoolAsync", CUDA_ERROR_OUT_OF_MEMORY);
    const auto other = context.allocate<int>(1 << 10);
    EXPECT_EQ(driver.handles, with_one_buffer);
  });
}

TEST(StandInDriver, TrimmingFreesThePinnedMemoryOfDroppedQueues) {
  with_stand_in([](DriverFaults& driver) {
    const Context context = Engine(isolated_options()).context("cuda");
    const std::vector<int> values(1 << 20);
    context.create_queue().write(context.allocate<int>(values.size()), values);
    driver.take_calls();
    context.trim();
    EXPECT_THAT(driver.take_calls(), Contains(Key("cuMemFreeHost")));
  });
}

TEST(StandInDriver, ARefusedVariantLeavesTheGeneralCodeRunning) {
  with_stand_in([](DriverFaults& driver) {
    const Context context = Engine(isolated_options({{"log.level", "off"}})).context("cuda");
    const Kernel add = context.compile(add_opencl);
    const auto x = context.allocate<int>(4);
    driver.plan("cuModuleLoadData", CUDA_ERROR_INVALID_IMAGE);
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (driver.is_pending() && std::chrono::steady_clock::now() < end)
      context.default_queue().launch(add, {.global = 4}, x, 1).wait();
    EXPECT_FALSE(driver.is_pending());
    context.default_queue().launch(add, {.global = 4}, x, 1).wait();
  });
}

TEST(StandInDriver, CallsThatWaitForTheDeviceAreKeptForALull) {
  with_stand_in([](DriverFaults& driver) {
    const Context context = Engine(general_code_only()).context("cuda");
    const Context other = context.device().create_context();
    const Kernel running = context.compile(empty_ptx);
    Kernel dropped = other.compile(empty_ptx);
    driver.is_busy = true;
    context.default_queue().launch(running, {.global = 1});
    driver.take_calls();

    dropped = {};
    for (int turn = 0; turn < 3; ++turn) std::ignore = other.allocate_pinned<int>(1000 - turn);
    EXPECT_TRUE(throws(ErrorKind::timed_out, {"kernels to end"},
                       [&] { std::ignore = other.compile(empty_ptx, {.timeout = std::chrono::milliseconds(200)}); }));
    auto calls = driver.take_calls();
    EXPECT_EQ(calls["cuMemHostAlloc"], 1);
    EXPECT_EQ(calls["cuModuleLoadData"] + calls["cuModuleUnload"] + calls["cuMemFreeHost"], 0);

    driver.is_busy = false;
    dropped = other.compile(empty_ptx);
    EXPECT_THAT(driver.take_calls(), testing::AllOf(Contains(Key("cuModuleUnload")), Contains(Key("cuMemFreeHost"))));
  });
}

}  // namespace
}  // namespace tenon::test
