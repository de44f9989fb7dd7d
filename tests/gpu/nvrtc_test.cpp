// The real NVRTC, which needs no GPU.
#include "nvrtc.hpp"

#include <cuda.h>
#include <sys/resource.h>

#include <future>

#include "chaining.hpp"
#include "helpers.hpp"
#include "reductions.hpp"

namespace tenon::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

sdk::Artifact compile(sdk::Source source, int architecture = 90) {
  source.name = "my file.cu";
  const auto wanted = std::make_shared<bool>();
  return cuda::Nvrtc("", CUDA_VERSION).compile(source, architecture, wanted);
}

std::vector<std::string> names_of(const sdk::Artifact& artifact) {
  std::vector<std::string> names;
  names.reserve(artifact.kernels.size());
  for (const sdk::Signature& kernel : artifact.kernels) names.push_back(kernel.name);
  return names;
}

TEST(Nvrtc, OnlyKernelsThatAWaitProtectsMayStartEarly) {
  const auto chained = [](const std::string& body, int architecture = 90) {
    const std::string text = "__global__ void k(int* x, int n) {" + body + "}";
    return cuda::with_waits(compile({.text = text}, architecture).intermediate).value_or("none");
  };
  EXPECT_THAT(chained("if (n > 0) ++*x;"), testing::ContainsRegex("launch_dependents.*griddepcontrol.wait.*ld.global"));
  EXPECT_THAT(chained("while (n != 0) n = x[n]; *x = 1;"),
              testing::AllOf(HasSubstr("griddepcontrol.wait"), testing::Not(HasSubstr("launch_dependents"))));
  EXPECT_EQ(chained("*x = __ldg(x + n);"), "none");
  EXPECT_EQ(chained("++*x;", 80), "none");

  EXPECT_TRUE(cuda::is_worth_reassembling(chained("while (n != 0) n = x[n] * 0.5f; *x = 1;")));
  EXPECT_FALSE(cuda::is_worth_reassembling(chained("while (n != 0) n = 9.0f / x[n]; *x = 1;")));
  EXPECT_FALSE(cuda::is_worth_reassembling(chained("while (n != 0) n = sqrtf(x[n]); *x = 1;")));
  EXPECT_TRUE(cuda::is_worth_reassembling(chained("*x = 9.0f / n;")));
}

TEST(Nvrtc, AtomicsWhoseResultsGoUnusedBecomeReductions) {
  const auto reduced = [](const std::string& body) {
    const std::string text =
        "__global__ void first(int* x) { x[1] = atomicMin(x, 1); } __global__ void k(int* x) {" + body + "}";
    return cuda::with_reductions(compile({.text = text}, 90).intermediate);
  };
  EXPECT_THAT(reduced("atomicOr(x, 1); x[2] = atomicAdd(x + 1, 2);"),
              testing::AllOf(testing::ContainsRegex(R"(red\.global\.or\.b32\s+\[%rd[0-9]+\], 1;)"),
                             HasSubstr("atom.global.add"), HasSubstr("atom.global.min")));
  for (const char* body : {"atomicOr(x, 1); __threadfence();", "atomicExch(x, 1); atomicCAS(x, 1, 2);"}) {
    EXPECT_THAT(reduced(body), testing::Not(HasSubstr("red."))) << body;
  }
}

TEST(Nvrtc, LeavesTheStackLimit) {
  in_own_process([] {
    constexpr rlim_t low = 4 << 20;
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = low;
    ASSERT_EQ(setrlimit(RLIMIT_STACK, &limit), 0);
    // NVRTC would raise it only while it compiles.
    auto compiling = std::async(std::launch::async, [] { compile({.text = "__global__ void k() {}"}); });
    while (compiling.wait_for(std::chrono::microseconds(100)) != std::future_status::ready) {
      getrlimit(RLIMIT_STACK, &limit);
      ASSERT_EQ(limit.rlim_cur, low);
    }
  });
}

TEST(Nvrtc, KnowsTheNamesThatNvccImplies) {
  EXPECT_THAT(names_of(compile({.text = "__global__ void k(uint32_t* x, float* y) { *x = 1, *y = FLT_MAX; }"})),
              testing::ElementsAre("k"));
}

TEST(Nvrtc, GivesParameterNamesAndTypes) {
  const sdk::Artifact artifact = compile({.text = R"(
      #include <cuda_fp16.h>
      typedef float real;
      struct alignas(32) Pair { float a; double b; __device__ float sum() const { return a + b; } };
      enum class Mode : short { one };
      __device__ __forceinline__ float twice(float v) { return 2 * v; }
      extern "C" __global__ void k(real* y, const float3* __restrict__ x, Pair pair, __half h, Mode mode, void* raw,
                                   size_t unused, const bool flag, unsigned char byte, int (*rows)[4]) {
        *y = twice(x->x + pair.sum());
      })"});
  ASSERT_THAT(names_of(artifact), testing::ElementsAre("k"));
  std::vector<std::tuple<std::string, std::string, tenon_scalar, int, int, int>> actual;
  for (const sdk::Parameter& p : artifact.kernels[0].parameters)
    actual.emplace_back(p.name, p.type_name, p.scalar, p.lanes, p.element_size, p.flags);
  const decltype(actual) expected{{"y", "real*", TENON_SCALAR_F32, 1, 4, 0},
                                  {"x", "const float3*", TENON_SCALAR_F32, 3, 12, TENON_PARAMETER_READ_ONLY},
                                  {"pair", "Pair", TENON_SCALAR_STRUCT, 1, 32, 0},
                                  {"h", "__half", TENON_SCALAR_F16, 1, 2, 0},
                                  {"mode", "Mode", TENON_SCALAR_I16, 1, 2, 0},
                                  {"raw", "void*", TENON_SCALAR_UNKNOWN, 1, 0, 0},
                                  {"unused", "size_t", TENON_SCALAR_U64, 1, 8, 0},
                                  {"flag", "const bool", TENON_SCALAR_BOOL, 1, 1, 0},
                                  {"byte", "unsigned char", TENON_SCALAR_U8, 1, 1, 0},
                                  {"rows", "int[]*", TENON_SCALAR_I32, 1, 4, 0}};
  EXPECT_EQ(actual, expected);
  EXPECT_THAT(artifact.code, testing::StartsWith("\177ELF"));
}

TEST(Nvrtc, DescribesKernelsThatUseLargeHeaders) {
  const sdk::Artifact artifact = compile({.text = R"(
      #include <cooperative_groups.h>
      #include <cooperative_groups/reduce.h>
      namespace cg = cooperative_groups;
      static __global__ void total(float* sum, const float* x) {
        __shared__ float kept[32];
        const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
        kept[threadIdx.x] = [&] { return sinf(x[threadIdx.x]); }();
        printf("%f", *sum = cg::reduce(tile, kept[31 - threadIdx.x], cg::plus<float>()));
      })",
                                          .entries = {"total"}});
  ASSERT_THAT(names_of(artifact), testing::ElementsAre("total"));
  ASSERT_EQ(artifact.kernels[0].parameters.size(), 2) << artifact.log;
  EXPECT_EQ(artifact.kernels[0].parameters[1].type_name, "const float*");
}

TEST(Nvrtc, NamesTemplatesAndOverloadsApart) {
  const sdk::Artifact artifact = compile({.text = R"(
      namespace lib { template <class T, int N> __global__ void sum(T* x) { *x = N; } __global__ void plain() {} }
      __global__ void twin(int* x) {}
      __global__ void twin(float* x) {})",
                                          .entries = {"lib::sum<double, 1 + 2>"}});
  EXPECT_THAT(names_of(artifact),
              testing::UnorderedElementsAre("lib::plain", "twin(int*)", "twin(float*)", "lib::sum<double, 1 + 2>"));
  EXPECT_EQ(artifact.kernels.back().parameters.at(0).scalar, TENON_SCALAR_F64);
}

TEST(Nvrtc, TakesEveryOption) {
  const std::string text = "#include \"a.h\"\n__global__ void k(float* x) { *x = SUM / A; }";
  for (const std::uint32_t flag :
       {TENON_COMPILE_FAST_MATH, TENON_COMPILE_DEBUG, TENON_COMPILE_LINE_INFO, TENON_COMPILE_WARNINGS_AS_ERRORS}) {
    const sdk::Artifact artifact = compile({.text = text,
                                            .defines = {"SUM=x[1] + 2"},
                                            .headers = {{"a.h", "#define A x[2]"}},
                                            .optimization = 1,
                                            .flags = flag,
                                            .max_registers = 32});
    EXPECT_EQ(artifact.log, "");
    EXPECT_EQ(artifact.code.contains(".debug_line"), flag == TENON_COMPILE_DEBUG || flag == TENON_COMPILE_LINE_INFO);
  }
}

TEST(Nvrtc, ReportsErrorsAndWarningsWithFileAndLine) {
  EXPECT_THAT([] { compile({.text = "\n__global__ void k() { missing(); }"}); },
              ThrowsMessage<sdk::Error>(HasSubstr("my file.cu(2): error")));
  const std::string text = "__global__ void k() { int unused; }";
  EXPECT_THAT(compile({.text = text}).log, HasSubstr("my file.cu(1): warning"));
  EXPECT_THAT([&] { compile({.text = text, .flags = TENON_COMPILE_WARNINGS_AS_ERRORS}); },
              ThrowsMessage<sdk::Error>(HasSubstr("unused")));
}

TEST(Nvrtc, GivesPtxForAGpuNewerThanItself) {
  EXPECT_THAT(compile({.text = "__global__ void k() {}"}, 990).code, HasSubstr(".entry"));
}

TEST(Nvrtc, NamesTheVersionsThatDoNotFit) {
  const std::string major = std::to_string(CUDA_VERSION / 1000);
  EXPECT_THAT([&] { cuda::Nvrtc("libnvrtc.so." + major, 11080); },
              ThrowsMessage<sdk::Error>(testing::AllOf(HasSubstr("NVRTC " + major), HasSubstr("driver for CUDA 11"))));
  EXPECT_THAT([] { cuda::Nvrtc("/no/such/libnvrtc.so", CUDA_VERSION); },
              ThrowsMessage<sdk::Error>(HasSubstr("/no/such/libnvrtc.so")));
  EXPECT_THAT([] { compile({}, 35); }, ThrowsMessage<sdk::Error>(HasSubstr("sm_35")));
}

}  // namespace
}  // namespace tenon::test
