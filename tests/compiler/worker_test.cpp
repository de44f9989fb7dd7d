// The compiler worker by itself, through its protocol.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>

#include <tenon/protocol/wire.hpp>
#include <tenon/sdk/host_kernel.hpp>

#include "support/support.hpp"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

/// The exit status, or nothing if there is no such program.
std::optional<int> run_program(std::vector<std::string> words, const fs::path& input, const fs::path& output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  return error == 0 && waitpid(child, &status, 0) == child ? std::optional(status) : std::nullopt;
}

class Worker : public testing::Test {
 protected:
  [[nodiscard]] protocol::Reply ask(const sdk::Source& source, const sdk::Target& target = {}) const {
    const auto request = folder.write(
        "request", protocol::encode(protocol::encode(protocol::Request{.source = source, .target = target})));
    EXPECT_EQ(run_program({build_path("lib/tenon/tenon-compiler")}, request, folder.path() / "reply"), 0);
    return protocol::decode<protocol::Reply>(protocol::decode<std::string>(read_file(folder.path() / "reply")));
  }

  static std::vector<sdk::Source> workloads() {
    std::vector<sdk::Source> sources;
    for (const fs::path& file : fs::directory_iterator(data_path("workloads"))) {
      if (file.extension() == ".cl") sources.push_back({.text = read_file(file), .name = file.filename()});
    }
    EXPECT_GE(sources.size(), 11);
    return sources;
  }

  TemporaryDirectory folder;
  const sdk::Target host{.kind = TENON_TARGET_HOST, .architecture = "native", .variant = TENON_VARIANT_SMALL};
};

TEST_F(Worker, EndsALongCompileOnceNobodyWaitsForIt) {
  const sdk::Source endless{.text = endless_source()};
  const auto request =
      folder.write("request", protocol::encode(protocol::encode(protocol::Request{.source = endless, .target = host})));
  const auto status =
      run_program({"bash", "-o", "pipefail", "-c", "timeout 10 \"$0\" | true", build_path("lib/tenon/tenon-compiler")},
                  request, folder.path() / "reply");
  EXPECT_EQ(WEXITSTATUS(status.value()), 1);
}

TEST_F(Worker, MakesPtxThatNvidiasAssemblerTakes) {
  const fs::path output = folder.path() / "output";
  if (!run_program({"ptxas", "--version"}, "/dev/null", output)) GTEST_SKIP() << "ptxas is not on the PATH";
  std::vector<sdk::Source> sources = workloads();
  sources.push_back({.text = "constant int maß[] = {1, 5};"
                             "kernel void größe(global int* ä) { local int ö[2]; ö[*ä] = maß[*ä]; *ä = ö[ä[1]]; }",
                     .name = "names.cl"});
  for (sdk::Source& source : sources) {
    for (const std::string architecture : {"sm_75", "sm_120"}) {
      source.flags = architecture == "sm_75" ? TENON_COMPILE_LINE_INFO : 0;
      const auto reply = ask(source, {.kind = TENON_TARGET_PTX, .architecture = architecture});
      ASSERT_THAT(reply.artifact.code, HasSubstr(".entry")) << source.name << ": " << reply.message;
      const fs::path ptx = folder.write("kernel.ptx", reply.artifact.code);
      EXPECT_EQ(run_program({"ptxas", "-arch", architecture, ptx, "-o", "/dev/null"}, "/dev/null", output), 0)
          << source.name;
    }
  }
}

TEST_F(Worker, VectorizesAllButRaggedRowsUnlessToldNotTo) {
  sdk::Target scalar = host;
  scalar.variant |= TENON_VARIANT_SCALAR;
  for (const sdk::Source& source : workloads()) {
    if (source.name == "spmv.cl" || source.name == "spread_labels.cl") continue;
    EXPECT_GE(sdk::HostKernel(ask(source, host).artifact.code).abi().tile[0], 4) << source.name;
    EXPECT_EQ(sdk::HostKernel(ask(source, scalar).artifact.code).abi().tile[0], 1) << source.name;
  }
}

TEST_F(Worker, RegroupsTheCudaKernelsThatCannotTell) {
  const auto reply = ask({.language = TENON_LANGUAGE_CUDA,
                          .text = R"(#define ID (blockIdx.x * blockDim.x + threadIdx.x)
    __global__ void strides(int* x) { for (int i = ID; i < 999; i += gridDim.x * blockDim.x) atomicMax(x, i); }
    __global__ void tells(int* x) { x[ID] = threadIdx.x; }
    __global__ void waits(int* x) { while (atomicOr(x + (ID ^ 32), 0) < ID / 32 % 2) {} })",
                          .name = "k.cu"},
                         host);
  ASSERT_EQ(reply.artifact.kernels.size(), 3) << reply.message;
  for (const sdk::Signature& kernel : reply.artifact.kernels) EXPECT_EQ(kernel.ungrouped(), kernel.name == "strides");
}

TEST_F(Worker, DescribesParametersThroughTypedefs) {
  const auto reply = ask({.text = R"(typedef double real; typedef struct { char c; } __attribute__((aligned(32))) Wide;
    __kernel __attribute__((reqd_work_group_size(8, 4, 1)))
    void k(uchar c, __global const real* x, float3 v, Wide w, __local int2* t) {})",
                          .name = "k.cl"});
  ASSERT_EQ(reply.artifact.kernels.size(), 1);
  EXPECT_THAT(reply.artifact.kernels[0].required_local, ElementsAre(8, 4, 1));
  EXPECT_THAT(reply.artifact.kernels[0].parameters,
              ElementsAre(FieldsAre(TENON_PARAMETER_VALUE, "c", "uchar", TENON_SCALAR_U8, 1, 1, 1, 0, 0, 1),
                          FieldsAre(TENON_PARAMETER_BUFFER, "x", "const real*", TENON_SCALAR_F64, 1, 8, 8,
                                    TENON_PARAMETER_READ_ONLY, 8, 8),
                          FieldsAre(TENON_PARAMETER_VALUE, "v", "float3", TENON_SCALAR_F32, 3, 16, 16, 0, 16, 16),
                          FieldsAre(TENON_PARAMETER_VALUE, "w", "Wide", TENON_SCALAR_STRUCT, 1, 32, 32, 0, 32, 32),
                          FieldsAre(TENON_PARAMETER_LOCAL, "t", "__local int2*", TENON_SCALAR_I32, 2, 8, 8, 0, 64, 8)));
}

TEST_F(Worker, ReportsAnErrorWithFileAndLine) {
  const auto reply = ask({.text = "__kernel void k() {\n  missing = 1;\n}", .name = "my kernel.cl"}, host);
  EXPECT_EQ(reply.code, TENON_COMPILATION);
  EXPECT_THAT(reply.message, AllOf(HasSubstr("my kernel.cl:2:3"), HasSubstr("undeclared identifier 'missing'")));
}

TEST_F(Worker, ListsTheFilesItReadAndThoseItMissed) {
  const fs::path found = folder.write("second/a.h", "#define A 1\n");
  folder.write("first/other.h", "");
  const auto reply =
      ask({.text = "#include \"a.h\"\n#include \"b.h\"\n__kernel void k(__global int* x) { *x = A + B; }",
           .name = "k.cl",
           .include_paths = {folder.path() / "first", folder.path() / "second"},
           .headers = {{"b.h", "#define B 2\n"}}});
  ASSERT_EQ(reply.code, TENON_OK) << reply.message;
  EXPECT_THAT(
      reply.artifact.dependencies,
      testing::IsSupersetOf({testing::Matcher<sdk::Dependency>(FieldsAre(folder.path() / "first/a.h", "", false)),
                             testing::Matcher<sdk::Dependency>(FieldsAre(found, "#define A 1\n", true))}));
}

TEST_F(Worker, RefusesOnlyTheKernelsThatReachSomethingUnsupported) {
  const auto reply = ask({.text = R"(int undefined(int);
    int forever(int n) { return n < 2 ? n : forever(n - 1) + forever(n - 2); }
    __kernel void fine(__global int* x) { *x = 1; }
    __kernel void links(__global int* x) { *x = undefined(1); }
    __kernel void recurs(__global int* x) { *x = forever(*x); })",
                          .name = "k.cl"},
                         host);
  ASSERT_EQ(reply.artifact.kernels.size(), 3) << reply.message;
  EXPECT_EQ(reply.artifact.kernels[0].refusal, "");
  EXPECT_THAT(reply.artifact.kernels[1].refusal, AllOf(HasSubstr("k.cl:4"), HasSubstr("'undefined'")));
  EXPECT_THAT(reply.artifact.kernels[2].refusal, HasSubstr("'forever' is recursive"));
}

}  // namespace
}  // namespace tenon::test
