// Checked mode stops a wrong kernel with the line, the work-item, the array and the index.
#include <gmock/gmock.h>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using namespace std::chrono_literals;

class Checked : public testing::Test {
 protected:
  /// The body starts on line 2. It sees 40 ints in `out`, 8 in `scratch`, and n = 8.
  void run(const std::string& body, const LaunchOptions& launch = {.global = 32, .local = 16}) const {
    const Source source(
        "__kernel void k(__global int* out, __local int* scratch, int n) { int i = get_global_id(0);\n" + body + "\n}",
        "k.cl");
    queue.launch(context.compile(source, {.checked = true}), launch, out, local_memory<int>(8), 8);
    queue.finish();
  }

  void run_cuda(const std::string& body) const {
    const Source source("__global__ void k(int* out, int n) { int i = threadIdx.x;\n" + body + "\n}", "k.cu");
    queue.launch(context.compile(source, {.checked = true}), {.global = 64, .local = 64, .shared_bytes = 40}, out, 8);
    queue.finish();
  }

  [[nodiscard]] testing::AssertionResult faults(const std::string& body, const std::vector<std::string>& parts) const {
    return throws(ErrorKind::kernel_fault, parts, [&] { run(body); });
  }

  Context context = Engine(isolated_options({{"backends.cpu.threads", "1"}})).context("cpu");
  Queue queue = context.default_queue();
  Buffer<int> out = context.upload(std::vector<int>(40));
};

TEST_F(Checked, CatchesGlobalAccessesAndThenWorksAgain) {
  EXPECT_TRUE(faults("out[i * 2] = 1;", {"k.cl:2", "work-item (20, 0, 0) writes out[40]", "has 40 elements"}));
  EXPECT_TRUE(faults("\nout[i] = out[i - 1];", {"k.cl:3", "work-item (0, 0, 0) reads out[-1]"}));
  EXPECT_TRUE(faults("atomic_inc(out + n * 100000000L);", {"updates out[800000000]"}));
  EXPECT_TRUE(faults("out[0] = vload4(0, out + 38).x;", {"k.cl:2", "reads out[40]"}));
  run("out[i + 8] = 5;");
  EXPECT_THAT(queue.read(out.view(8, 32)), testing::Each(5));
}

TEST_F(Checked, KeepsToAView) {
  out = out.view(4, 10);
  EXPECT_TRUE(faults("out[i] = 1;", {"writes out[10]", "has 10 elements"}));
}

TEST_F(Checked, CatchesLocalArraysEvenInsideANeighbour) {
  EXPECT_TRUE(faults("scratch[i] = 1;", {"work-item (8, 0, 0) writes scratch[8]"}));
  EXPECT_TRUE(faults("__local int one[4], two[64]; two[i] = 1; one[i] = 1;", {"writes one[4]", "has 4 elements"}));
}

TEST_F(Checked, CatchesPrivateArrays) {
  EXPECT_TRUE(faults("int own[8]; for (int k = 0; k <= n; ++k) own[k] = k; out[i] = own[1];", {"writes own[8]"}));
  EXPECT_TRUE(faults("int own[2] = {1, 2}; int* p = own; out[i] = p[2];", {"reads own[2]"}));
}

TEST_F(Checked, FollowsPointersThroughLoopsChoicesAndMemory) {
  EXPECT_TRUE(faults("for (__global int* p = out; ; p += n) *p = 1;", {"writes out[40]"}));
  EXPECT_TRUE(faults("int a[4], b[32]; int* p = i == 9 ? a : b; p[i] = 1;", {"work-item (9, 0, 0) writes a[9]"}));
  EXPECT_TRUE(
      faults("__global int* p[2] = {out, out + 30}; p[i % 2][i] = 1;", {"work-item (11, 0, 0) writes out[41]"}));
}

TEST_F(Checked, CatchesABarrierThatNotAllReach) {
  EXPECT_TRUE(faults("if (i < 3) barrier(CLK_LOCAL_MEM_FENCE);", {"work-item (3, 0, 0)", "has returned", "k.cl:2"}));
  EXPECT_TRUE(faults("if (i < 20) barrier(CLK_LOCAL_MEM_FENCE);\nelse barrier(CLK_LOCAL_MEM_FENCE);",
                     {"work-item (4, 0, 0) of group (1, 0, 0)", "k.cl:2", "k.cl:3"}));
}

TEST_F(Checked, ATimeoutEndsAnEndlessLoop) {
  for (const char* body : {"while (n) {}", "while (n) barrier(CLK_LOCAL_MEM_FENCE);"}) {
    EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { run(body, {.global = 32, .local = 16, .timeout = 50ms}); }))
        << body;
  }
}

TEST_F(Checked, ChecksCudaToo) {
  const auto faults_in_cuda = [&](const std::string& body, const std::vector<std::string>& parts) {
    return throws(ErrorKind::kernel_fault, parts, [&] { run_cuda(body); });
  };
  EXPECT_TRUE(faults_in_cuda("extern __shared__ int dynamic[]; dynamic[i] = 1;", {"k.cu:2", "writes dynamic[10]"}));
  EXPECT_TRUE(faults_in_cuda("__shared__ int tile[50]; tile[i] = 1;", {"writes tile[50]"}));
  EXPECT_TRUE(faults_in_cuda("if (i < n) __syncthreads();\nelse __syncthreads();", {"k.cu:2", "k.cu:3"}));
  EXPECT_TRUE(faults_in_cuda(
      "volatile int* p = out; if (i < n) { p[i] = 1; __syncthreads(); }\nelse { __syncthreads(); p[0] = 2; }",
      {"k.cu:2", "k.cu:3"}));
  run_cuda("if (i >= n) return; __syncthreads(); out[i] = 3;");
  EXPECT_THAT(queue.read(out.view(0, 8)), testing::Each(3));
}

}  // namespace
}  // namespace tenon::test
