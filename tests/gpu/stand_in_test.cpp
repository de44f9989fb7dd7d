// How the cuda backend meets a driver that fails. Each test has a process of its own, with a stand-in for the driver.
#include <dlfcn.h>

#include "helpers.hpp"
#include "stand_in_driver.hpp"

namespace tenon::test {
namespace {

void with_stand_in(const std::function<void(StandIn&)>& body) {
  in_own_process([&] {
    void* library = dlopen(build_path("tests/stand-in/libcuda.so.1").c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    body(*static_cast<StandIn*>(dlsym(library, "tenon_stand_in")));
  });
}

void fail_next(StandIn& driver, const std::string& function, CUresult status, int times = 1) {
  driver.failing = function;
  driver.status = status;
  driver.failures = times;
}

void use_everything() {
  const Engine engine(isolated_options({{"backends.cuda.specialize", "never"}, {"cache.enabled", "false"}}));
  const Context context = engine.context("cuda");
  const Queue queue = context.create_queue();
  const Kernel add = context.compile(add_opencl);
  const auto x = context.upload(std::vector<int>(4));
  queue.launch(add, {.global = 4}, x, 1);
  queue.flush();
  queue.replay(queue.record([&](const Queue& recorder) { recorder.launch(add, {.global = 4}, x, 1); }));
  queue.finish();
}

TEST(StandInDriver, EachFailureNamesItsCallAndLeaksNothing) {
  with_stand_in([](StandIn& driver) {
    use_everything();
    const int lasting = driver.handles;
    for (const char* function :
         {"cuStreamCreateWithPriority", "cuEventCreate", "cuEventRecord", "cuLinkCreate", "cuLinkAddData",
          "cuModuleLoadData", "cuMemAllocFromPoolAsync", "cuMemcpyHtoDAsync", "cuLaunchKernelEx", "cuGraphCreate",
          "cuGraphAddKernelNode", "cuGraphInstantiateWithFlags", "cuGraphLaunch", "cuStreamQuery"}) {
      fail_next(driver, function, CUDA_ERROR_OUT_OF_MEMORY, 1000);
      EXPECT_TRUE(throws(ErrorKind::out_of_memory, {function}, use_everything)) << function;
      EXPECT_EQ(driver.handles, lasting) << function;
    }
    driver.failures = 0;
    use_everything();
  });
}

TEST(StandInDriver, OneThatFailsToStartSaysWhyAndSparesTheRest) {
  with_stand_in([](StandIn& driver) {
    fail_next(driver, "cuInit", CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 1000);
    const Engine engine(isolated_options({{"backends.opencl.enabled", "false"}}));
    EXPECT_THAT(engine.probe("cuda").reason, testing::HasSubstr("cuInit failed: CUDA error 803"));
    EXPECT_EQ(engine.device().id(), "cpu:0");
  });
}

TEST(StandInDriver, AnOldOneRunsOpenClCAndNamesTheVersionsForTheRest) {
  with_stand_in([](StandIn& driver) {
    driver.version = 12000;
    use_everything();
    const Engine engine(isolated_options());
    EXPECT_TRUE(throws(ErrorKind::unsupported, {"12.4", "12.0"}, [&] {
      (void)engine.compile(".version 7.0\n.target sm_50\n.visible .entry k() {}", {.device = "cuda"});
    }));
  });
}

TEST(StandInDriver, PooledMemoryGoesBackBeforeOutOfMemory) {
  with_stand_in([](StandIn& driver) {
    const Context context = Engine(isolated_options()).context("cuda");
    std::ignore = context.allocate<int>(1 << 20);
    const int with_one_buffer = driver.handles;
    fail_next(driver, "cuMemAllocFromPoolAsync", CUDA_ERROR_OUT_OF_MEMORY);
    const auto other = context.allocate<int>(1 << 10);
    EXPECT_EQ(driver.handles, with_one_buffer);
  });
}

TEST(StandInDriver, ARefusedVariantLeavesTheGeneralCodeRunning) {
  with_stand_in([](StandIn& driver) {
    const Context context = Engine(isolated_options({{"log.level", "off"}})).context("cuda");
    const Kernel add = context.compile(add_opencl);
    const auto x = context.allocate<int>(4);
    fail_next(driver, "cuModuleLoadData", CUDA_ERROR_INVALID_IMAGE);
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (driver.failures != 0 && std::chrono::steady_clock::now() < end)
      context.default_queue().launch(add, {.global = 4}, x, 1).wait();
    EXPECT_EQ(driver.failures, 0);
    context.default_queue().launch(add, {.global = 4}, x, 1).wait();
  });
}

}  // namespace
}  // namespace tenon::test
