// What holds for every backend that sits on a vendor's driver.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <numeric>
#include <thread>

#include "helpers.hpp"

namespace tenon::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TENON_BACKEND_SUITE_ON(Driver, "opencl", "cuda", "opencl_gpu");
TENON_BACKEND_SUITE_ON(Gpu, "cuda", "opencl_gpu");

TEST_P(Driver, ThreadsLaunchOneKernelWithTheirOwnArguments) {
  const Kernel add = compile(add_opencl);
  std::vector<std::jthread> threads;
  for (int step = 1; step <= 4; ++step) {
    threads.emplace_back([&, step] {
      const Queue own = context.create_queue();
      const auto x = context.upload(std::vector<int>(64));
      for (int turn = 0; turn < 200; ++turn) own.launch(add, {.global = 64}, x, step);
      EXPECT_THAT(own.read(x), Each(200 * step));
    });
  }
}

// A driver may compile for each kind of offset and width, and must not mix those up.
TEST_P(Driver, QueuesAndContextsRunOneKernelOverDifferentGrids) {
  const Kernel count = compile(R"(kernel void count(global volatile int* x, int n) {
      while (n-- > 0) ++x[get_global_id(0)];
    })");
  std::size_t local = 1;
  for (const Queue& other : {context.create_queue(), device.create_context().create_queue()}) {
    const int long_count = device.info().type == DeviceType::cpu ? 20'000'000 : 10'000;
    const auto x = context.upload(std::vector<int>(++local));
    const auto y = other.context().upload(std::vector<int>(local + 1));
    std::ignore = count.info(other.context());
    queue.launch(count, {.global = local, .local = local}, x, 0).wait();
    queue.launch(count, {.global = local, .local = local}, x, long_count);
    other.launch(count, {.global = local, .local = local, .offset = 1}, y, 7);
    EXPECT_THAT(other.read(y.view(1, local)), Each(7));
    EXPECT_THAT(queue.read(x), Each(long_count));
  }
}

TEST_P(Driver, ABufferAtAReusedAddressIsANewBuffer) {
  const Kernel add = compile(add_opencl);
  for (int turn = 0; turn < 20; ++turn) {
    context.trim();
    const auto x = context.upload(std::vector<int>(64, turn));
    queue.launch(add, {.global = 64}, x, 1);
    ASSERT_THAT(queue.read(x), Each(turn + 1));
  }
}

TEST_P(Driver, AChangedHeaderIsCompiledAgain) {
  const TemporaryDirectory folder;
  const auto run = [&](const std::string& include, int value) {
    folder.write("my headers/value.h", "#define VALUE " + std::to_string(value));
    const Engine fresh(isolated_options());
    std::vector<int> x(1);
    const Kernel kernel = fresh.compile(
        "#define NAME \"value.h\"\n#include " + include + "\nkernel void k(global int* x) { *x = VALUE; }",
        {.device = selector, .include_paths = {folder.path() / "my headers"}});
    fresh.execute(kernel, {.global = 1, .device = selector}, x);
    EXPECT_EQ(x[0], value);
    return fresh.cache_info().misses;
  };
  EXPECT_GT(run("\"value.h\"", 1), 0);
  EXPECT_EQ(run("\"value.h\"", 1), 0);
  EXPECT_GT(run("\"value.h\"", 2), 0);
  run("NAME", 3);
  run("NAME", 4);
}

TEST_P(Driver, NoHeaderComesFromTheWorkingDirectoryInPlaceOfTheRightOne) {
  const TemporaryDirectory folder;
  folder.write("value.h", "#define VALUE 1");
  folder.write("my headers/value.h", "#define VALUE 2");
  folder.write("my headers/beside.h", "#include \"value.h\"");
  folder.write("others/apart.h", "#include <value.h>");
  const auto before = std::filesystem::current_path();
  const auto run = [&](const std::string& include, CompileOptions options = {}) {
    options.include_paths = {"my headers", "others"};
    std::vector<int> x(1);
    engine.execute(compile("#include " + include + "\nkernel void k(global int* x) { *x = VALUE; }", options),
                   {.global = 1, .device = selector}, x);
    return x[0];
  };
  std::filesystem::current_path(folder.path());
  for (const char* include : {"\"value.h\"", "<value.h>", "<beside.h>"}) EXPECT_EQ(run(include), 2) << include;
  EXPECT_EQ(run("NAME", {.defines = {"NAME=<value.h>"}}), 2);
  EXPECT_EQ(run("<outer.h>", {.headers = {{"outer.h", "#include <value.h>"}, {"value.h", "#define VALUE 3"}}}), 3);
  if (GetParam() == "cuda") {
    EXPECT_EQ(run("<apart.h>"), 2);
  } else {
    EXPECT_TRUE(throws(ErrorKind::compilation, {"apart.h", "working directory", "my headers/value.h"},
                       [&] { run("<apart.h>"); }));
  }
  std::filesystem::current_path(before);
}

TEST_P(Driver, FillsWithPatternsOfEverySize) {
  for (std::size_t size = 1; size <= 128; size *= 2) {
    std::vector<std::uint8_t> pattern(size);
    std::iota(pattern.begin(), pattern.end(), 1);
    std::vector<std::uint8_t> expected(size * 5003);
    const auto buffer = context.upload(expected);
    for (std::size_t at = size; at < expected.size() - size; ++at) expected[at] = pattern[at % size];
    queue.fill_bytes(buffer.view(size, size * 5001), std::as_bytes(std::span(pattern)));
    ASSERT_EQ(queue.read(buffer), expected) << size;
  }
}

TEST_P(Driver, CopiesBetweenTwoPitchesOfOneBuffer) {
  const auto x = context.upload(std::vector{1, 2, 3, 4, 0, 0, 0, 0, 0, 0});
  queue.copy(x, {.origin = {1, 1, 0}, .row = 3}, x, {.row = 2}, {2, 2});
  EXPECT_THAT(queue.read(x), ElementsAre(1, 2, 3, 4, 1, 2, 0, 3, 4, 0));
}

TEST_P(Driver, AChildForkedAfterFirstUseGetsAnErrorAndExits) {
  const Kernel add = compile(add_opencl);
  const auto x = context.upload(std::vector<int>(4));
  queue.launch(add, {.global = 4}, x, 1).wait();
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    const bool named = throws(ErrorKind::unavailable, {"fork"}, [&] { queue.launch(add, {.global = 4}, x, 1).wait(); });
    _exit(named ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(queue.read(x), Each(1));
}

TEST_P(Gpu, GridsPastTheHardwareLimitsAreWhole) {
  const Kernel kernel = compile(R"(kernel void k(global uint* ids, uint axis) {
      const bool right = get_num_groups(axis) == 70001 && get_global_size(axis) == 140002;
      if (get_local_id(axis) == 1) ids[get_group_id(axis)] = right ? get_global_id(axis) : 0;
    })");
  std::vector<std::uint32_t> expected(70001);
  for (std::uint32_t group = 0; group < expected.size(); ++group) expected[group] = 5 + (2 * group) + 1;
  for (const std::uint32_t axis : {1U, 2U}) {
    const auto ids = context.upload(std::vector<std::uint32_t>(expected.size()));
    LaunchOptions options{.global = {1, 1, 1}, .local = {1, 1, 1}, .offset = {0, 0, 0}};
    options.global.sizes[axis] = 140002;
    options.local.sizes[axis] = 2;
    options.offset.sizes[axis] = 5;
    queue.launch(kernel, options, ids, axis);
    EXPECT_TRUE(queue.read(ids) == expected) << axis;
  }
}

TEST_P(Gpu, IdsAndOffsetsPassFourGibibytes) {
  constexpr std::size_t count = (std::size_t{1} << 32) + 1024;
  const Kernel kernel =
      compile("kernel void k(global uchar* x) { x[get_global_id(0)] = 1 + (get_global_id(0) >> 31); }");
  const auto x = context.allocate<std::uint8_t>(count);
  queue.fill(x, 9);
  queue.launch(kernel, {.global = count, .local = 256}, x);
  EXPECT_THAT(queue.read(x.view((std::size_t{1} << 31) - 1, 2)), ElementsAre(1, 2));
  EXPECT_THAT(queue.read(x.view(count - 1025, 2)), ElementsAre(2, 3));
  EXPECT_THAT(queue.read(x.view(count - 1, 1)), ElementsAre(3));
}

TEST_P(Gpu, FillsAndBoxesPassFourGibibytes) {
  constexpr std::size_t row = (std::size_t{1} << 32) + 64;
  const auto x = context.allocate<std::uint8_t>(2 * row);
  queue.replay(queue.record([&](const Queue& recorder) {
    recorder.fill(x.view(0, row), 9);
    recorder.fill(x.view(row - 1, 1), 5);
  }));
  queue.replay(queue.record([&](const Queue& recorder) { recorder.copy(x.view(row, row), x.view(0, row)); }));
  queue.fill(x.view((2 * row) - 2, 1), 7);
  const auto ends = context.allocate<std::uint8_t>(4);
  queue.copy(ends, {}, x, {.origin = {row - 2, 0, 0}, .row = row}, {2, 2});
  EXPECT_THAT(queue.read(ends), ElementsAre(9, 5, 7, 5));
  queue.copy(ends, {}, x, {.origin = {6, (row / 4) - 2, 0}, .row = 8}, {2, 2});
  EXPECT_THAT(queue.read(ends), ElementsAre(9, 9, 7, 5));
}

TEST_P(Gpu, AFaultWakesEveryWaiterAndSparesOtherDevices) {
  in_own_process([&] {
    const Kernel wild = compile("kernel void wild(global int* x, ulong far) { x[far] = 1; }");
    const auto x = context.allocate<int>(1);
    const Event event = queue.launch(wild, {.global = 1}, x, std::uint64_t{1} << 44);
    const std::string cause = GetParam() == "cuda" ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "device lost";
    const auto wait = [&] { EXPECT_TRUE(throws(ErrorKind::device_lost, {cause}, [&] { event.wait(); })); };
    {
      const std::jthread one(wait);
      const std::jthread another(wait);
    }
    EXPECT_TRUE(throws(ErrorKind::device_lost, {cause}, [&] { queue.finish(); }));
    EXPECT_TRUE(throws(ErrorKind::device_lost, {cause}, [&] { (void)queue.read(x); }));

    std::vector<int> values(4);
    engine.execute(engine.compile(add_opencl, {.device = "cpu"}), {.global = 4, .device = "cpu"}, values, 3);
    EXPECT_THAT(values, Each(3));
  });
}

TEST_P(Gpu, ItsTwinHasTheSameUuid) {
  EXPECT_NE(device.info().uuid, "");
  const auto is_twin = [&](const Device& other) { return other.info().uuid == device.info().uuid; };
  EXPECT_EQ(std::ranges::count_if(engine.devices(), is_twin), 2);
  EXPECT_EQ(engine.device().info().backend, "cuda");
}

TEST(Drivers, KeepTheApplicationsSignalHandlers) {
  in_own_process([] {
    constexpr std::array signals{SIGINT, SIGTERM, SIGSEGV, SIGUSR1, SIGFPE};
    const auto handler = +[](int) { _exit(3); };
    for (const int number : signals) std::signal(number, handler);
    const Engine engine(isolated_options());
    for (const Device& device : engine.devices()) {
      std::vector<int> x(4);
      const CompileOptions options{.device = device.id(), .defines = {"PROCESS=" + std::to_string(getpid())}};
      engine.execute(engine.compile(add_opencl, options), {.global = 4, .device = device.id()}, x, 1);
    }
    for (const int number : signals) EXPECT_EQ(std::signal(number, SIG_DFL), handler) << number;
  });
}

TEST(Drivers, AbsentOnesSayWhyAndLeaveTheRestWorking) {
  in_own_process([] {
    const TemporaryDirectory empty;
    const ScopedVariable no_platform("OCL_ICD_VENDORS", empty.path());
    const ScopedVariable no_extra_platform("OCL_ICD_FILENAMES", std::nullopt);
    const ScopedVariable no_gpu("CUDA_VISIBLE_DEVICES", "");
    const Engine engine(isolated_options());
    EXPECT_TRUE(
        throws(ErrorKind::unavailable, {"no OpenCL platform is registered"}, [&] { (void)engine.device("opencl"); }));
    if (std::ranges::contains(engine.plugins(), "cuda", &PluginInfo::name)) {
      EXPECT_TRUE(throws(ErrorKind::unavailable, {"NVIDIA driver"}, [&] { (void)engine.device("cuda"); }));
    }
    EXPECT_EQ(engine.device().id(), "cpu:0");
  });
}

}  // namespace
}  // namespace tenon::test
