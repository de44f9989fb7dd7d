// What the host sees of CUDA C++: names, variables, argument checks, output and refusals.
#include <gmock/gmock.h>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using testing::ElementsAre;

TENON_BACKEND_SUITE_ON(CudaHost, "cpu", "cuda");

TEST_P(CudaHost, FindsKernelsByPlainQualifiedAndTemplateNames) {
  const Program program = context.build(R"(
    __global__ void mangled(int* x) { x[0] = 1; }
    extern "C" __global__ void plain(int* x) { x[1] = 2; }
    namespace inner { __global__ void nested(int* x) { x[2] = 3; } }
    template <class T, int N> __global__ void sized(int* x) { x[3] = N * sizeof(T); })");
  const auto buffer = context.allocate<int>(4);
  for (const char* name : {"mangled", "plain", "inner::nested", "sized<double, 5>"})
    queue.launch(program.kernel(name), {.global = 1}, buffer);
  EXPECT_THAT(queue.read(buffer), ElementsAre(1, 2, 3, 40));
}

TEST_P(CudaHost, ChecksArgumentsByType) {
  const Kernel kernel =
      compile("template <class T> __global__ void scale(T* x, T by) { *x *= by; }", {.entry = "scale<float>"});
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'x'", "float*", "double"},
                     [&] { queue.launch(kernel, {.global = 1}, context.allocate<double>(1), 2.0F); }));
}

TEST_P(CudaHost, SetsAndReadsVariablesThatKernelsShare) {
  // The second build comes from the cache, and has variables of its own.
  for (const int bias : {100, 200}) {
    const Program program = context.build(R"(
      __constant__ int weights[3];
      namespace sums { __device__ int total = 7; }
      __global__ void add() { atomicAdd(&sums::total, weights[threadIdx.x]); }
      __global__ void twice() { sums::total *= 2; })");
    queue.write(program.variable("weights", context).as<int>(), std::vector{1, 20, bias});
    queue.launch(program.kernel("add"), {.global = 3, .local = 3});
    queue.launch(program.kernel("twice"), {.global = 1});
    EXPECT_THAT(queue.read(program.variable("sums::total", context).as<int>()), ElementsAre(2 * (28 + bias)));
    EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"weight"}, [&] { (void)program.variable("weight", context); }));
  }
}

TEST_P(CudaHost, FollowsPointersInsideStructs) {
  struct Span {
    int count;
    std::uint64_t values;
  };
  const auto values = context.upload(std::vector{1, 2, 3});
  const Kernel kernel = compile(R"(
    struct Span { int count; int* values; };
    __global__ void square(Span span) { if (threadIdx.x < span.count) span.values[threadIdx.x] *= span.values[threadIdx.x]; })");
  queue.launch(kernel, {.global = 32, .local = 32}, Span{3, values.native().as<std::uint64_t>()});
  EXPECT_THAT(queue.read(values), ElementsAre(1, 4, 9));
}

TEST_P(CudaHost, Prints) {
  const Kernel kernel =
      compile(R"(__global__ void say() { printf("%d %s %.1f %llx\n", threadIdx.x - 1, "and", 2.5f, 1ull << 40); })");
  testing::internal::CaptureStdout();
  queue.launch(kernel, {.global = 1});
  queue.finish();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "-1 and 2.5 10000000000\n");
}

TEST_P(CudaHost, TakesNvrtcsOptionsWithTheStandardHeaders) {
  const char* source = R"(
    #include <algorithm>
    #include <array>
    #include <cmath>
    #include <limits>
    __global__ void k(int* x) { *x = std::array<int, 2>{{1, 2}}.back() + std::is_signed<int>::value + sqrt(16); })";
  const auto buffer = context.allocate<int>(1);
  for (const char* standard : {"-std=c++11", "--std=c++14"}) {
    const Kernel kernel = compile(source, {.extra_flags = {standard, "-rdc=false", "--no-source-include", "-err-no"}});
    queue.launch(kernel, {.global = 1}, buffer);
    EXPECT_THAT(queue.read(buffer), ElementsAre(7));
  }
}

TEST_P(CudaHost, LeavesTheNamesOfOtherHeadersToTheSource) {
  const Kernel kernel = compile(R"(
    #if 0
    #include <cuda_bf16.h>
    #endif
    typedef unsigned long uint32_t;
    struct __half { char bits[3]; };
    typedef __half half, __nv_bfloat16;
    __global__ void sizes(int* x) { *x = sizeof(half) + sizeof(uint32_t); })");
  const auto buffer = context.allocate<int>(1);
  queue.launch(kernel, {.global = 1}, buffer);
  EXPECT_THAT(queue.read(buffer), ElementsAre(11));
}

struct CudaOnCpu : BackendTest {
  /// The body is line 3 of a kernel whose parameter is `int* x`.
  [[nodiscard]] std::vector<int> run(const std::string& before, const std::string& body,
                                     const CompileOptions& options = {}) const {
    const auto buffer = context.upload(std::vector{0});
    const Source source(before + "\n__global__ void k(int* x) {\n" + body + "\n}", "k.cu");
    queue.launch(compile(source, options), {.global = 64, .local = 64}, buffer);
    return queue.read(buffer);
  }
};
INSTANTIATE_TEST_SUITE_P(, CudaOnCpu, testing::Values("cpu"), backend_name);

TEST_P(CudaOnCpu, RefusesWhatNeedsAGpuByNameAndLine) {
  const std::vector<std::array<std::string, 4>> cases{
      {"", R"(asm("mov.u32 %0, %%laneid;" : "=r"(*x));)", "k.cu:3", "inline PTX"},
      {"", "*x = tex2D<int>(cudaTextureObject_t(), 1, 2);", "k.cu:3", "textures (tex2D)"},
      {"texture<float, 2> picture;", "", "k.cu:1", "texture references"},
      {"#include <mma.h>",
       "using namespace nvcuda::wmma; fragment<accumulator, 16, 16, 16, float> c; fill_fragment(c, 0);", "k.cu:3",
       "tensor cores"},
      {"#include <cooperative_groups.h>", "cooperative_groups::this_grid().sync();", "k.cu:3", "grid-wide sync"},
      {"#include <cooperative_groups.h>",
       "using namespace cooperative_groups; tiled_partition<64>(this_thread_block());", "k.cu:3",
       "more than 32 threads"},
      {"int main() { cudaDeviceSynchronize(); }", "", "k.cu:1", "'main' is host code"},
      {"__global__ void child() {}", "child<<<1, 1>>>();", "k.cu:3", "dynamic parallelism"},
      {"", "__half small;", "k.cu:3", "__half"},
      {"#include <cuda_fp16.h>", "__nv_bfloat16 small;", "k.cu:3", "__nv_bfloat16"}};
  for (const auto& refused : cases) {
    EXPECT_TRUE(throws(ErrorKind::compilation, {refused[2], refused[3]}, [&] { (void)run(refused[0], refused[1]); }));
  }
}

TEST_P(CudaOnCpu, AFailedAssertionNamesItselfAndTheNextLaunchWorks) {
  const std::string body = "assert(threadIdx.x != 37); *x = 5;";
  EXPECT_THAT([&] { (void)run("", body); },
              testing::ThrowsMessage<Error>(testing::ContainsRegex("k.cu:3.*37.*threadIdx")));
  EXPECT_THAT(run("", body, {.defines = {"NDEBUG"}}), ElementsAre(5));
}

TEST_P(CudaOnCpu, AWarpThatWouldMeetAcrossABranchIsAnError) {
  const std::string body =
      "int v = threadIdx.x; if (v & BIT) v = __shfl_sync(~0u, v, 2); else v = __shfl_sync(~0u, 1, 1); atomicAdd(x, v);";
  EXPECT_THAT([&] { (void)run("#define BIT 1", body); },
              testing::ThrowsMessage<Error>(testing::ContainsRegex("k.cu:3.*two sides")));
  EXPECT_THAT(run("#define BIT 32", body), ElementsAre(32 * 35));
  const std::string cases =
      "int v = threadIdx.x; switch (v % 4) { case 0: v = __shfl_sync(~0u, v, 1); break;"
      "case 1: v = 2 * __shfl_sync(~0u, v + 1, 2); break; default: v = __shfl_sync(~0u, 3 * v, 0) - 7; } atomicAdd(x, "
      "v);";
  EXPECT_THAT([&] { (void)run("", cases); }, testing::ThrowsMessage<Error>(testing::HasSubstr("two sides")));
}

TEST_P(CudaOnCpu, EmptyAssemblyKeepsOperandsBesideThoseInMemory) {
  EXPECT_THAT(run("", R"(int a = 5, b = 7; asm volatile("" : "+m"(a), "+r"(b)); *x = a + b;)"), ElementsAre(12));
}

TEST_P(CudaOnCpu, TakesTheNamesThatNvccImplies) {
  EXPECT_THAT(run("", "const uint32_t top = INT_MAX; *x = uint(fminf(INFINITY, M_PI)) + top % 2 + sqrt(16);"),
              ElementsAre(8));
}

TEST_P(CudaOnCpu, OptionsReachThePrecompiledHeaders) {
  EXPECT_THAT(run("#include <cuda_fp16.h>", "*x = __CUDA_ARCH__ + int(half(2));",
                  {.fast_math = true, .extra_flags = {"-arch=sm_90"}}),
              ElementsAre(902));
  EXPECT_THAT(run("#include <cuda_fp16.h>", "*x = __cplusplus / 100 + int(half(2));", {.extra_flags = {"-std=c++20"}}),
              ElementsAre(2022));
  EXPECT_THAT(run("#include <cuda_fp16.h>", "*x = __is_convertible(half, float) + 4;",
                  {.defines = {"__CUDA_NO_HALF_CONVERSIONS__"}}),
              ElementsAre(4));
  EXPECT_THAT(run("int six() { return 6; }", "*x = six();", {.extra_flags = {"-default-device"}}), ElementsAre(6));
  EXPECT_THAT(run("", "*x = G;", {.extra_flags = {"-D", "G=9"}}), ElementsAre(9));
}

}  // namespace
}  // namespace tenon::test
