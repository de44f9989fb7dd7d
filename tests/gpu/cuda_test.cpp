// The cuda backend's own languages and abilities, on a real GPU.
#include <cuda.h>

#include <ctime>
#include <numeric>
#include <thread>

#include "helpers.hpp"
#include "nvrtc.hpp"

namespace tenon::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TENON_BACKEND_SUITE_ON(Cuda, "cuda");

constexpr const char* add_cuda = R"(
    extern "C" __global__ void add(int* x, int n) { x[blockIdx.x * blockDim.x + threadIdx.x] += n; })";

TEST_P(Cuda, ChecksArgumentsByNameAndType) {
  for (int build = 0; build < 2; ++build) {
    const Engine fresh(isolated_options());
    const Kernel add = fresh.compile(add_cuda, {.device = selector});
    EXPECT_EQ(fresh.cache_info().misses == 0, build == 1);
    std::vector<int> x(1009, 1);
    fresh.execute(add, {.global = x.size(), .device = selector}, x, 2);
    EXPECT_THAT(x, Each(3));
    EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'x'", "int*", "double"},
                       [&] { fresh.execute(add, {.global = 4, .device = selector}, std::vector<double>(4), 2); }));
  }
}

TEST_P(Cuda, PassesStructsAndVectorsInCudasLayout) {
  struct alignas(32) Wide {
    char tag;
    double value;
  };
  const Kernel kernel = compile(R"(
      struct alignas(32) Wide { char tag; double value; };
      __global__ void k(double* out, char c, float3 v, Wide wide, bool flag) {
        *out = flag ? c + v.z + wide.tag + wide.value : 0;
      })");
  const auto out = context.allocate<double>(1);
  queue.launch(kernel, {.global = 1}, out, char{1}, std::array{0.0F, 0.0F, 20.0F}, Wide{100, 4000}, true);
  EXPECT_THAT(queue.read(out), ElementsAre(4121));
}

TEST_P(Cuda, InstantiatesANameExpression) {
  const std::string source = R"(
      namespace lib { template <class T> __global__ void sum(T* x) {
        T v = x[threadIdx.x];
        for (int step = 16; step > 0; step /= 2) v += __shfl_xor_sync(~0u, v, step);
        x[threadIdx.x] = v;
      } })";
  const auto x = context.upload(std::vector<double>(32, 0.5));
  queue.launch(compile(source, {.entry = "lib::sum<double>"}), {.global = 32, .local = 32}, x);
  EXPECT_THAT(queue.read(x), Each(16));
  EXPECT_TRUE(
      throws(ErrorKind::compilation, {"nothing"}, [&] { (void)compile(source, {.entry = "lib::sum<nothing>"}); }));
}

TEST_P(Cuda, RunsAKernelWithoutParameters) {
  const Program program =
      context.build("__device__ int n; __global__ void count() { ++n; } __global__ void get(int* x) { *x = n; }");
  const auto x = context.allocate<int>(1);
  queue.launch(program.kernel("count"), {.global = 1});
  queue.launch(program.kernel("get"), {.global = 1}, x);
  EXPECT_THAT(queue.read(x), ElementsAre(1));
}

TEST_P(Cuda, RunsPtxAndCubinsAndChecksSizes) {
  const auto wanted = std::make_shared<bool>();
  const auto make = [&](const std::string& target) {
    return cuda::Nvrtc("", CUDA_VERSION)
        .compile({.text = add_cuda, .extra_flags = {"-arch=" + target}}, 90, wanted)
        .code;
  };
  const std::string cubin = make(device.info().architecture);
  for (const std::string& code : {make("compute_75"), cubin}) {
    const Kernel add = compile(code);
    const auto x = context.upload(std::vector<int>(64, 1));
    queue.launch(add, {.global = 64}, x, 4);
    EXPECT_THAT(queue.read(x), Each(5));
    EXPECT_TRUE(
        throws(ErrorKind::invalid_argument, {"add", "4 bytes"}, [&] { queue.launch(add, {.global = 64}, x, 4.0); }));
  }
  EXPECT_TRUE(throws(ErrorKind::compilation, {"truncated"}, [&] { (void)compile(cubin.substr(0, cubin.size() / 2)); }));
  EXPECT_TRUE(throws(ErrorKind::compilation, {device.info().architecture},
                     [&] { (void)compile(make(device.info().architecture == "sm_75" ? "sm_80" : "sm_75")); }));
}

TEST_P(Cuda, BadPtxNamesItsLineOrTheVersions) {
  const std::string rest = "\n.target sm_50\n.address_size 64\n.visible .entry k() {\nnonsense;\n}";
  EXPECT_TRUE(
      throws(ErrorKind::compilation, {"k.ptx", "line 5"}, [&] { (void)compile({".version 7.0" + rest, "k.ptx"}); }));
  EXPECT_TRUE(throws(ErrorKind::compilation, {"99.0", device.info().driver},
                     [&] { (void)compile({".version 99.0" + rest, "k.ptx"}); }));
}

TEST_P(Cuda, RefusesGridsThatCudaSourceCannotSee) {
  const Kernel add = compile(add_cuda);
  const auto x = context.allocate<int>(4);
  EXPECT_TRUE(throws(ErrorKind::unsupported, {"offset"}, [&] { queue.launch(add, {.global = 1, .offset = 1}, x, 1); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"65536"},
                     [&] { queue.launch(add, {.global = {1, 65536}, .local = {1, 1}}, x, 1); }));
}

TEST_P(Cuda, LargeSharedMemoryNeedsOptingIn) {
  const std::string source = R"(
      __global__ void k(int* sum, int n) {
        extern __shared__ int tile[];
        for (int i = threadIdx.x; i < n; i += blockDim.x) tile[i] = i;
        __syncthreads();
        if (threadIdx.x == 0) *sum = tile[1] + tile[n - 1];
      })";
  const auto sum = context.allocate<int>(1);
  const Kernel large = compile(source, {.large_shared_memory = true});
  const std::size_t bytes = large.info().max_launch_local_bytes;
  ASSERT_GT(bytes, device.info().local_memory_bytes);
  const LaunchOptions options{.global = 256, .local = 256, .shared_bytes = bytes};
  queue.launch(large, options, sum, bytes / 4);
  EXPECT_THAT(queue.read(sum), ElementsAre(bytes / 4));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {}, [&] { queue.launch(compile(source), options, sum, bytes / 4); }));
}

TEST_P(Cuda, GraphsAreNativeAndTakeNewArguments) {
  const Kernel add = compile(add_cuda);
  const Kernel portable = compile(add_opencl);
  const auto x = context.allocate<int>(64);
  const auto y = context.allocate<int>(64);
  const auto z = context.upload(std::vector<int>(64));
  const Graph graph = queue.record([&](const Queue& recorder) {
    recorder.fill(x, 100);
    recorder.launch(add, {.global = 64}, x, 20);
    recorder.copy(y, x);
    recorder.launch(portable, {.global = 64}, y, 3);
  });
  queue.replay(graph);
  EXPECT_TRUE(graph.is_native());
  EXPECT_THAT(queue.read(y), Each(123));
  graph.set_argument(0, "n", 50);
  graph.set_argument(1, "x", z);
  queue.replay(graph);
  EXPECT_THAT(queue.read(y), Each(150));
  EXPECT_THAT(queue.read(z), Each(3));
}

TEST_P(Cuda, CopiesOfOrdinaryMemoryQueueBehindARunningKernel) {
  std::vector<int> values(3'000'001);
  std::iota(values.begin(), values.end(), 0);
  const auto first = context.upload(values);
  const auto second = context.allocate<int>(values.size());
  std::vector<int> passed(values.size());
  Gate gate(context);
  const Event held = gate.hold(queue);
  queue.read_async(passed, first);
  queue.write_async(second, passed);
  EXPECT_FALSE(held.is_complete());
  gate.open();
  EXPECT_TRUE(queue.read(second) == values);
}

TEST_P(Cuda, CopiesOfEverySizeAndAlignmentArriveWhole) {
  constexpr std::size_t mebibyte = 1 << 20;
  std::vector<std::uint8_t> sent((70 * mebibyte) + 64);
  for (std::size_t at = 0; at < sent.size(); ++at) sent[at] = at * 2654435761U >> 13;
  const auto buffer = context.allocate<std::uint8_t>(sent.size());
  for (const std::size_t size : {std::size_t{1}, std::size_t{20'001}, mebibyte + 3, 2 * mebibyte, (2 * mebibyte) + 1,
                                 8 * mebibyte, (8 * mebibyte) + 1, (33 * mebibyte) + 7, 70 * mebibyte}) {
    const auto part = std::span(sent).subspan(size % 5, size);
    std::vector<std::uint8_t> received(size + 4);
    queue.write_async(buffer.view(1, size), part);
    queue.read(std::span(received).subspan(3, size), buffer.view(1, size));
    EXPECT_TRUE(std::ranges::equal(std::span(received).subspan(3, size), part)) << size;
    EXPECT_EQ(received[2] + received.back(), 0) << size;
  }
}

TEST_P(Cuda, EachKernelInARowSeesAllWritesOfTheOneBefore) {
  constexpr int count = 1 << 15;
  constexpr int steps = 200;
  for (const char* source : {"kernel void k(global int* to, global const int* from) { to[get_global_id(0)] = 1 + "
                             "from[32767 - get_global_id(0)]; }",
                             "__global__ void k(int* to, int* from) { int i = blockIdx.x * blockDim.x + threadIdx.x; "
                             "to[i] = 1 + from[32767 - i]; }",
                             "__global__ void k(int* to, int* from) { int i = blockIdx.x * blockDim.x + threadIdx.x; "
                             "to[i] = 1 + __ldg(from + 32767 - i); }"}) {
    const Kernel kernel = compile(source);
    const std::array both{context.upload(std::vector<int>(count)), context.allocate<int>(count)};
    const auto submit = [&](const Queue& recorder) {
      for (int step = 0; step < steps; ++step)
        recorder.launch(kernel, {.global = count}, both[1 - (step % 2)], both[step % 2]);
    };
    const Graph graph = queue.record(submit);
    // Long enough for a variant to take over.
    int replays = 0;
    for (const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
         std::chrono::steady_clock::now() < end; ++replays) {
      queue.replay(graph);
      submit(queue);
      queue.finish();
    }
    EXPECT_THAT(queue.read(both[0]), Each(2 * replays * steps)) << source;
  }
}

TEST_P(Cuda, AnotherContextWorksBesideARunningKernel) {
  const Context other = device.create_context();
  const Kernel add = other.compile(add_cuda);
  Gate gate(context);
  const Event held = gate.hold(queue);
  {
    const auto x = other.upload(std::vector<int>(1 << 24, 1));
    other.default_queue().launch(add, {.global = 4}, x, 1);
    EXPECT_THAT(other.default_queue().read(x.view(0, 4)), Each(2));
  }
  other.synchronize();
  other.trim();
  EXPECT_FALSE(held.is_complete());
}

TEST_P(Cuda, ALongWaitSleeps) {
  const auto busy_seconds = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + (1e-9 * static_cast<double>(time.tv_nsec));
  };
  Gate gate(context);
  gate.hold(queue);
  const std::jthread opener([&] { std::this_thread::sleep_for(std::chrono::seconds(1)), gate.open(); });
  const double before = busy_seconds();
  queue.finish();
  EXPECT_LT(busy_seconds() - before, 0.3);
}

TEST_P(Cuda, SettingsChooseTheDevicesAndNvrtc) {
  EXPECT_EQ(Engine(isolated_options({{"backends.cuda.devices", "0"}})).probe("cuda").device_count, 1);
  EXPECT_THAT(Engine(isolated_options({{"backends.cuda.devices", "99"}})).probe("cuda").reason,
              testing::HasSubstr("names device 99"));
  EXPECT_TRUE(throws(ErrorKind::unavailable, {"/no/nvrtc.so"}, [&] {
    (void)Engine(isolated_options({{"backends.cuda.nvrtc", "/no/nvrtc.so"}})).compile(add_cuda, {.device = selector});
  }));
}

}  // namespace
}  // namespace tenon::test
