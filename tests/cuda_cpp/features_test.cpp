// Runs the kernels that judge themselves, as kernels/check.cuh describes.
#include <array>

#include "support/support.hpp"

namespace tenon::test {
namespace {

struct Report {
  int checks = 0;
  int failed_line = 0;
  int one = 1;
  std::array<int, 61> scratch{};
};

void expect_checks_hold(const Context& context, const std::string& file, const CompileOptions& options = {}) {
  const Program program = context.build(Source::from_file(data_path("cuda_cpp/" + file)), options);
  const Queue queue = context.default_queue();
  const auto buffer = context.allocate<Report>(1);
  ASSERT_FALSE(program.kernel_names().empty());
  for (const std::string& name : program.kernel_names()) {
    SCOPED_TRACE(name);
    queue.write(buffer, std::array<Report, 1>{});
    queue.launch(program.kernel(name),
                 {.global = {48, 8}, .local = {16, 4}, .shared_bytes = 1024, .timeout = std::chrono::seconds(60)},
                 buffer);
    const Report report = queue.read(buffer).front();
    EXPECT_GT(report.checks, 0);
    EXPECT_EQ(report.failed_line, 0) << "in " << file;
  }
}

TENON_BACKEND_SUITE_ON(CudaFeatures, "cpu", "cuda");

TEST_P(CudaFeatures, Language) { expect_checks_hold(context, "language.cu"); }
TEST_P(CudaFeatures, Calls) { expect_checks_hold(context, "calls.cu"); }
TEST_P(CudaFeatures, Warps) { expect_checks_hold(context, "warps.cu"); }
TEST_P(CudaFeatures, Waits) { expect_checks_hold(context, "waits.cu"); }
TEST_P(CudaFeatures, Atomics) { expect_checks_hold(context, "atomics.cu"); }
TEST_P(CudaFeatures, CooperativeGroups) { expect_checks_hold(context, "groups.cu"); }
TEST_P(CudaFeatures, HalfAndBfloat16) { expect_checks_hold(context, "narrow.cu"); }
TEST_P(CudaFeatures, Includes) { expect_checks_hold(context, "includes.cu"); }
TEST_P(CudaFeatures, Intrinsics) { expect_checks_hold(context, "intrinsics.cu"); }
TEST_P(CudaFeatures, NvidiasHabits) { expect_checks_hold(context, "habits.cu"); }

TENON_BACKEND_SUITE_ON(CudaModes, "cpu");

TEST_P(CudaModes, CheckedModeFindsNoFaultInRightCode) {
  for (const char* file : {"language.cu", "calls.cu", "groups.cu", "waits.cu"})
    expect_checks_hold(context, file, {.checked = true});
}

TEST_P(CudaModes, ATimeoutEndsAWaitThatNobodyAnswers) {
  const Kernel kernel =
      context.compile(Source("__global__ void k(volatile int* flag) { while (*flag == 0) {} }", "k.cu"));
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] {
    queue.launch(kernel, {.global = 64, .local = 32, .timeout = std::chrono::milliseconds(50)},
                 context.upload(std::vector{0}));
    queue.finish();
  }));
}

TEST_P(CudaModes, WarpsRunInLockstepWithoutOptimization) {
  expect_checks_hold(context, "warps.cu", {.optimization = 0});
}

}  // namespace
}  // namespace tenon::test
