// The `tenon` program from outside: what it prints, what it writes, and how it exits.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using testing::HasSubstr;
using Names = std::vector<std::string>;

const std::string axpy = "run axpy.cl --global 3 y=[1,2,3] x=iota:3 a=2.5 ";

Shell& with_axpy(Shell& shell, const std::string& selector = "cpu") {
  shell.variables["TENON_DEVICE"] = selector;
  shell.write("axpy.cl", R"(__kernel void axpy(__global float* y, __global const float* x, float a) {
                              y[get_global_id(0)] += a * x[get_global_id(0)]; })");
  return shell;
}

Json json_of(const Result& result, int status = 0) {
  EXPECT_EQ(result.status, status) << result;
  return Json::parse(result.out);
}

std::string buffers_of(const Result& result) { return json_of(result).at("buffers").dump(); }

Json entry_of(const Json& list, const std::string& key, const std::string& value) {
  for (const Json& entry : list) {
    if (entry.at(key) == value) return entry;
  }
  throw std::runtime_error("no " + key + " " + value + " in " + list.dump());
}

TENON_BACKEND_SUITE(RunCommand);

TEST_P(RunCommand, PrintsTheBuffersAsTheFirstRunLeftThem) {
  Shell shell;
  const Json report = json_of(with_axpy(shell).tenon(axpy + "--print y --repeat 5 --json --device", {selector}));
  EXPECT_EQ(report.at("device"), selector);
  EXPECT_EQ(report.at("buffers").dump(), R"({"y":[1.0,4.5,8.0]})");
  for (const char* time : {"compile_us", "first_us", "median_us"}) EXPECT_GT(report.at(time).get<double>(), 0);
  EXPECT_THAT(shell.tenon(axpy + "--print y,1 --device", {selector}).out,
              testing::StartsWith("y = [1, 4.5, 8]\n1 = [0, 1, 2]\naxpy on " + selector));
  EXPECT_THAT(shell.tenon("run axpy.cl --global 0 y=[100000,0.0001,1e20] x=[] a=0 --print y --device", {selector}).out,
              testing::StartsWith("y = [100000, 0.0001, 1e+20]"));
}

TEST_P(RunCommand, TakesEveryKindOfParameter) {
  Shell shell;
  shell.write("inc lude/pair.h", "typedef struct { char tag; float weight; } Pair;");
  shell.write("k.cl", R"(#include "pair.h"
    __kernel void other() {}
    __kernel void k(__global float3* out, __global Pair* pairs, Pair pair, int2 v, __local long* shared,
                    __global int* none, __global int* empty, __global half* halves) {
      int i = get_global_id(0) - 10 + 2 * get_global_id(1);
      shared[i] = v.x * i + v.y;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = (float3)(shared[1 - i], pair.tag * pair.weight + EXTRA, none == 0 ? INFINITY : 0);
      pairs[i].weight += vload_half(i, halves);
    })");
  const Result result = shell.tenon(
      "run k.cl -D EXTRA=100 out=zeros:2 pairs=char,float:iota:2 2=char,float:[3,0.5] v=[7,-1] shared=local:2 "
      "none=null "
      "empty=[] halves=[0.25,8] --kernel k --global 2,1 --local 2,1 --offset 10,0 --print out,pairs,empty --json",
      {"-I", "inc lude", "--device", selector});
  EXPECT_EQ(buffers_of(result), R"({"empty":[],"out":[6.0,101.5,"inf",-1.0,101.5,"inf"],"pairs":[0,1.25,2,11.0]})");
}

TEST_P(RunCommand, SavesOverItsOwnInputAndAgreesWithASecondDevice) {
  Shell shell;
  with_axpy(shell, selector).write("y é.npy", read_file(data_path("npy/matrix.npy")));
  const Json report = json_of(shell.tenon("run axpy.cl --global 6 x=iota:6 a=1 --compare cpu --json --repeat 2",
                                          {"y=@y é.npy", "--save", "y=y é.npy"}));
  EXPECT_EQ(report.at("compare").at("match"), true);
  EXPECT_THAT(shell.read("y é.npy"), HasSubstr("'shape': (2, 3)"));
  EXPECT_EQ(buffers_of(shell.tenon("run axpy.cl --global 0 x=[] a=0 --print y --json", {"y=@y é.npy"})),
            R"({"y":[0.0,1.5,3.0,4.5,6.0,7.5]})");
}

TEST_P(RunCommand, TracesTheCompileAndEveryLaunch) {
  Shell shell;
  ASSERT_EQ(with_axpy(shell, selector).tenon(axpy + "--repeat 2 --trace t.json").status, 0);
  std::map<std::string, int> spans;
  for (const Json& event : Json::parse(shell.read("t.json"))) ++spans[event.value("cat", "")];
  EXPECT_EQ(spans["launch"], 3);
  EXPECT_GE(spans["compile"], 1);
}

TEST_P(RunCommand, NamesPathsAndDefinesStayText) {
  Shell shell;
  const std::string odd = "é $(touch a) `touch b`;'\"\\{}%s";
  // NVIDIA's OpenCL compiler refuses any other letters in a kernel's name.
  const std::string name = GetParam() == std::string("opencl_gpu") ? "size" : "größe";
  shell.write(odd + "/h.h", "\xEF\xBB\xBF#define ONE \\\r\n  1  // größe\r\n");
  shell.write(odd + ".cl",
              "\xEF\xBB\xBF#include <h.h>\r\n\r\n"
              "kernel void " +
                  name + "(global int* x) {\r\n  x[0] = ONE, x[1] = sizeof TEXT, x[2] = __LINE__;\r\n}");
  const std::string text = "$(touch c) `touch d`;'>e %s";
  const Json report =
      json_of(shell.tenon("run --global 1 --print x --json --trace t.json --device",
                          {selector, odd + ".cl", "x=zeros:3", "-I", odd, "-D", "TEXT=\"" + text + "\""}));
  EXPECT_EQ(report.at("buffers").at("x"), Json({1, text.size() + 1, 4}));
  EXPECT_EQ(report.at("kernel"), name);
  const Json trace = Json::parse(shell.read("t.json"));
  EXPECT_EQ(entry_of(trace, "name", odd + ".cl for " + selector).at("cat"), "compile");
  EXPECT_EQ(entry_of(trace, "name", name).at("cat"), "launch");
  EXPECT_EQ(shell.files(), (Names{"t.json", odd, odd + ".cl"}));
}

TEST_P(RunCommand, ShowsASourceErrorWithItsFileAndLine) {
  Shell shell;
  shell.write("bad.cl", "__kernel void k(__global int* x) {\n  *x = missing;\n}");
  EXPECT_TRUE(refused(shell.tenon("run bad.cl --global 1 x=[0] --device", {selector}), 1, {"bad.cl:2:", "missing"}));
}

TEST_P(RunCommand, BenchGivesEveryFigure) {
  const Result result = Shell().tenon("bench --seconds 0 --json --device", {selector});
  const Json entry = entry_of(json_of(result), "device", selector);
  for (const char* figure :
       {"bandwidth_gb_s", "upload_gb_s", "download_gb_s", "float_gflops", "launch_us", "queued_launch_us"}) {
    EXPECT_GT(entry.at(figure).get<double>(), 0) << figure;
  }
  EXPECT_THAT(result.err, testing::Not(HasSubstr("\r")));
}

TENON_BACKEND_SUITE_ON(RunCudaSource, "cuda");

TEST_P(RunCudaSource, TakesATemplateAndDynamicSharedMemory) {
  Shell shell;
  shell.write("k.cu", R"(template <class T, int Factor> __global__ void reverse(T* x, bool negate) {
    extern __shared__ float tile[];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = (negate ? -Factor : Factor) * tile[blockDim.x - 1 - threadIdx.x]; })");
  EXPECT_EQ(buffers_of(shell.tenon("run k.cu --global 3 --local 3 --shared 12 0=[1,2,3] 1=true --print 0 --json",
                                   {"--kernel", "reverse<short, 2>", "--device", selector})),
            R"({"0":[-6,-4,-2]})");
}

TENON_BACKEND_SUITE_ON(RunPtx, "cuda");

TEST_P(RunPtx, TakesArgumentsByPosition) {
  Shell shell;
  shell.write("k.ptx", R"(.version 7.0
    .target sm_52
    .address_size 64
    .visible .entry put(.param .u64 to, .param .f32 number) {
      .reg .u64 %address;
      .reg .f32 %value;
      ld.param.u64 %address, [to];
      ld.param.f32 %value, [number];
      st.f32 [%address], %value;
      ret;
    })");
  EXPECT_EQ(buffers_of(shell.tenon("run k.ptx --global 1 0=float:zeros:2 1=2.5 --print 0 --json --device", {selector})),
            R"({"0":[2.5,0.0]})");
}

TEST(Command, WrongUsageExitsWithTwo) {
  const std::pair<std::string, std::string> cases[] = {{"", "a command is missing"},
                                                       {"frobnicate", "frobnicate"},
                                                       {"devices --jsno", "--jsno"},
                                                       {"config check", "FILE"},
                                                       {"run k.cl", "--global"},
                                                       {"run k.cl --global 4x4", "--global: '4x4' is not a number"},
                                                       {"run k.cl --global -4", "out of range"},
                                                       {"run k.cl --global 1,2,3,4", "three dimensions"},
                                                       {"run k.cl --global 1,024", "not thousands"},
                                                       {"run k.cl --global 1 --global 2", "--global"},
                                                       {"run k.cl --global 1 x", "'x' is not NAME=VALUE"},
                                                       {"run k.cl --global 1 --save y.npy", "--save"},
                                                       {"run k.cl --global 1 --tolerance 1", "--compare"},
                                                       {"run k.cl --global 1 --compare cpu --tolerance nan", "finite"}};
  const Shell shell;
  for (const auto& [line, message] : cases) EXPECT_TRUE(refused(shell.tenon(line), 2, {message})) << line;
  const Result help = shell.tenon("run --help");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("x=zeros:N"));
  EXPECT_EQ(shell.tenon("--version").out, "tenon " + version() + "\n");
}

TEST(Command, FailuresExitWithOneAndNameTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"run absent.cl --global 1", "absent.cl"},
      {"run axpy.cl --global 3 y=zeros:3", "missing for 'x' (const float*), 'a' (float)"},
      {axpy + "b=1", "no parameter 'b'; it has 'y'"},
      {axpy + "2=1", "'a' (float) is given twice"},
      {axpy + "--print a", "'a' is not a buffer"},
      {axpy + "--kernel saxpy", "saxpy"},
      {axpy + "--language PTX", "axpy.cl is PTX, which cpu:0 does not run"},
      {axpy + "--device abacus", "abacus is unavailable"},
      {axpy + "--compare abacus", "abacus is unavailable"},
      {axpy + "--save y=absent/y.npy", "cannot write absent/y.npy: No such file"},
      {axpy + "--save y=.", "Is a directory"},
      {axpy + "--save y=axpy.cl", "already the source"},
      {axpy + "--save y=a.npy --save x=./a.npy", "another output"}};
  Shell shell;
  with_axpy(shell);
  for (const auto& [line, message] : cases) EXPECT_TRUE(refused(shell.tenon(line), 1, {message})) << line;
  EXPECT_EQ(shell.files(), Names{"axpy.cl"});
  shell.out_file = "/dev/full";
  EXPECT_TRUE(refused(shell.tenon(axpy + "--print y"), 1, {"standard output"}));
}

TEST(Command, AFailedRunLeavesExistingFilesWhole) {
  Shell shell;
  with_axpy(shell).write("y.npy", "precious");
  shell.write("t.json", "precious");
  shell.write("wild.cl", "__kernel void k(__global int* y, __global volatile int* none) { *none = *y; }");
  const std::string outputs = " --save y=y.npy --trace t.json";
  EXPECT_TRUE(refused(shell.tenon(axpy + "--local 2" + outputs), 1, {"divide"}));
  EXPECT_TRUE(refused(shell.tenon(axpy + outputs + " --save x=/dev/full"), 1, {"No space left"}));
  EXPECT_TRUE(refused(shell.tenon("run wild.cl --global 1 y=[1] none=null" + outputs), 1, {"bad memory access"}));
  EXPECT_EQ(shell.read("y.npy"), "precious");
  EXPECT_EQ(shell.read("t.json"), "precious");
  EXPECT_EQ(shell.files(), (Names{"axpy.cl", "t.json", "wild.cl", "y.npy"}));
}

TEST(Command, SavingKeepsALinkAndThePermissions) {
  Shell shell;
  with_axpy(shell).write("real.npy", "old");
  fs::permissions(shell.path("real.npy"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real.npy", shell.path("link.npy"));
  ASSERT_EQ(shell.tenon(axpy + "--save y=link.npy").status, 0);
  EXPECT_TRUE(fs::is_symlink(shell.path("link.npy")));
  EXPECT_THAT(shell.read("real.npy"), HasSubstr("NUMPY"));
  EXPECT_EQ(fs::status(shell.path("real.npy")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Command, CompareFailsBeyondTheToleranceAndThenSavesNothing) {
  Shell shell;
  shell.write("k.cl", R"(__kernel void k(__global float* y) {
    #ifdef __x86_64__
    #define TARGET_DEPENDENT 0.5f
    #elif defined(__aarch64__)
    #define TARGET_DEPENDENT 0.5f
    #else
    #define TARGET_DEPENDENT 0
    #endif
    y[1] = TARGET_DEPENDENT; })");
  const std::string line = "run k.cl --global 1 y=[100,0] --device cpu --compare opencl:cpu --save y=y.npy --json";
  EXPECT_EQ(json_of(shell.tenon(line), 1).at("compare").at("differences").dump(),
            R"({"y":{"count":1,"index":1,"values":[0.0,0.5]}})");
  EXPECT_EQ(shell.files(), Names{"k.cl"});
  EXPECT_EQ(json_of(shell.tenon(line + " --tolerance 0.01")).at("compare").at("match"), true);
}

TEST(Command, WhatAKernelPrintsStaysOutOfTheJson) {
  Shell shell;
  shell.write("k.cl", R"(__kernel void k(__global int* x) { printf("hello %d\n", *x); })");
  const Result result = shell.tenon("run k.cl --global 1 x=[7] --device opencl:cpu --print x --json");
  EXPECT_EQ(buffers_of(result), R"({"x":[7]})");
  EXPECT_THAT(result.err, HasSubstr("hello 7\n"));
}

TEST(Command, ListsDevicesAndMarksTheDefault) {
  Shell shell;
  shell.variables["TENON_DEVICE"] = "cpu";
  const Json cpu = entry_of(json_of(shell.tenon("devices --json")), "id", "cpu:0");
  EXPECT_EQ(cpu.at("backend"), "cpu");
  EXPECT_EQ(cpu.at("type"), "cpu");
  EXPECT_EQ(cpu.at("default"), true);
  EXPECT_THAT(shell.tenon("devices").out, HasSubstr(cpu.at("name").get<std::string>() + "  (default)\n"));
}

void install_plugin(Shell& shell, const std::string& name, const std::string& library) {
  shell.write("plugins/" + name + ".yaml", "{name: " + name + ", abi: '1.0', library: " + name + ".so}");
  shell.write("plugins/" + name + ".so", library);
  shell.variables["TENON_PLUGIN_PATH"] = shell.path("plugins");
}

TEST(Command, ListsPluginsWithTheLoadersMessage) {
  Shell shell;
  install_plugin(shell, "broken", std::string(4096, 'x'));
  const Json plugins = json_of(shell.tenon("plugins --json"));
  EXPECT_EQ(entry_of(plugins, "name", "cpu").at("status"), "ready");
  EXPECT_EQ(entry_of(plugins, "name", "broken").at("status"), "failed");
  EXPECT_THAT(shell.tenon("plugins").out, HasSubstr("invalid ELF header"));
}

TEST(Doctor, NamesAPluginThatCrashesAndGoesOn) {
  Shell shell;
  EXPECT_EQ(entry_of(json_of(shell.tenon("doctor --json")), "subject", "cpu:0").at("status"), "ok");
  install_plugin(shell, "faulty", read_file(data_path("cli_faulty_plugin.so")));
  const Json findings = json_of(shell.tenon("doctor --json"), 1);
  EXPECT_THAT(entry_of(findings, "subject", "faulty").at("detail").dump(), HasSubstr("crashed with signal 6"));
  EXPECT_EQ(entry_of(findings, "subject", "default device").at("status"), "ok");

  shell.variables["TENON_CONFIG"] = shell.path("off.yaml");
  shell.write("off.yaml", "backends: {faulty: {enabled: false}}");
  EXPECT_EQ(entry_of(json_of(shell.tenon("doctor --json")), "subject", "faulty").at("status"), "absent");
}

TEST(Doctor, GivesUpOnAPluginThatHangs) {
  Shell shell;
  install_plugin(shell, "faulty", read_file(data_path("cli_faulty_plugin.so")));
  shell.variables["FAULTY_PLUGIN_HANGS"] = "1";
  const Json findings = json_of(shell.tenon("doctor --json --timeout 0.2"), 1);
  EXPECT_THAT(entry_of(findings, "subject", "faulty").at("detail").dump(), HasSubstr("no answer within 0.2 s"));
}

TEST(Doctor, NamesThePackagesWhereNoPluginIsInstalled) {
  Shell shell;
  for (const auto& file : fs::directory_iterator(build_path("lib"))) {
    if (file.path().filename().string().starts_with("libtenon.so")) fs::copy(file, shell.path(""));
  }
  shell.variables["LD_PRELOAD"] = shell.path("libtenon.so");
  const Result devices = shell.tenon("devices --json");
  EXPECT_EQ(devices.out, "[]\n");
  EXPECT_THAT(devices.err, HasSubstr("tenon-plugin-cpu"));
  EXPECT_THAT(entry_of(json_of(shell.tenon("doctor --json"), 1), "subject", "opencl").at("advice").dump(),
              HasSubstr("install tenon-plugin-opencl"));
}

TEST(Command, ConfigShowsEachValueWithItsOrigin) {
  Shell shell;
  shell.write("a \"b\".yaml", "cache:\n  max_size: 3MiB\n");
  shell.variables["TENON_CONFIG"] = shell.path("a \"b\".yaml");
  shell.variables["TENON_DEVICE"] = "cpu";
  const Json settings = json_of(shell.tenon("config --json"));
  const Json size = entry_of(settings, "key", "cache.max_size");
  EXPECT_EQ(size.at("value"), 3 << 20);
  EXPECT_EQ(size.at("origin"), shell.variables["TENON_CONFIG"] + ":2");
  EXPECT_EQ(entry_of(settings, "key", "default_device").at("value").dump(), R"(["cpu"])");
  EXPECT_THAT(shell.tenon("config").out, testing::ContainsRegex("cache.max_size +3MiB +/"));
}

TEST(Command, ConfigCheckJudgesOnlyItsFile) {
  Shell shell;
  shell.write("good.yaml", "backends: {abacus: {beads: 7}}");
  shell.write("bad.yaml", "backends:\n  cpu: {thread: 2}");
  shell.variables["TENON_CONFIG"] = shell.path("bad.yaml");
  EXPECT_THAT(json_of(shell.tenon("config check good.yaml --json")).at("remarks").dump(), HasSubstr("abacus"));
  EXPECT_TRUE(refused(shell.tenon("config check bad.yaml"), 1, {"bad.yaml:2", "did you mean 'threads'"}));
  const Result doctor = shell.tenon("doctor");
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.out, HasSubstr("bad.yaml:2"));
}

TEST(Command, CacheClearRemovesKernelsAndNothingElse) {
  Shell shell;
  with_axpy(shell).variables["TENON_CACHE_DIR"] = shell.path("");
  ASSERT_EQ(shell.tenon(axpy).status, 0);
  const Json before = json_of(shell.tenon("cache --json"));
  EXPECT_GT(before.at("entries"), 0);
  EXPECT_EQ(json_of(shell.tenon("cache clear --json")).at("removed"), before.at("entries"));
  EXPECT_THAT(shell.tenon("cache").out, testing::ContainsRegex("entries +0\n"));
  EXPECT_TRUE(fs::exists(shell.path("axpy.cl")));
}

TEST(Command, BenchShowsProgressOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  Shell shell;
  shell.err_file = ptsname(terminal);
  EXPECT_THAT(shell.tenon("bench --device cpu --seconds 0").out, HasSubstr("GFLOP/s"));
  std::string shown(4096, '\0');
  EXPECT_GT(read(terminal, shown.data(), shown.size()), 0);
  close(terminal);
  EXPECT_THAT(shown, HasSubstr("[1/1] cpu:0: bandwidth"));
}

}  // namespace
}  // namespace tenon::test
