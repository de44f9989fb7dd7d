// Programs, kernels, and the options of a build.
#include "common.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(CompileContract);

/// What a kernel `k(global int*)` writes.
int result_of(const Context& context, const Source& source, const CompileOptions& options = {}) {
  const auto out = context.upload(Ints{-1});
  context.default_queue().launch(context.compile(source, options), {.global = 1}, out);
  return context.default_queue().read(out).front();
}

TEST_P(CompileContract, AProgramHasSeveralKernelsAndALog) {
  const Source source(
      "#warning mind the gap\nkernel void one(global int* x) { *x += 1; }\n"
      "kernel void ten(global int* x) { *x += 10; }",
      "two.cl");
  const Program program = context.build_async(source).get();
  EXPECT_THAT(program.kernel_names(), testing::UnorderedElementsAre("one", "ten"));
  EXPECT_EQ(program.language(), Language::opencl_c);
  EXPECT_THAT(program.log(), HasSubstr("mind the gap"));
  const auto x = context.upload(Ints{0});
  queue.launch(program.kernel("one"), {.global = 1}, x);
  queue.launch(compile(source, {.entry = "ten"}), {.global = 1}, x);
  EXPECT_THAT(queue.read(x), ElementsAre(11));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"several kernels", "ten"}, [&] { (void)program.kernel(); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"did you mean 'ten'"}, [&] { (void)program.kernel("tem"); }));
  EXPECT_TRUE(throws(ErrorKind::compilation, {"mind the gap"},
                     [&] { (void)context.build(source, {.warnings_as_errors = true}); }));
}

TEST_P(CompileContract, DefinesHeadersAndFlagsReachTheCompiler) {
  const TemporaryDirectory folder;
  folder.write("my includes é/on_disk.h", "\xEF\xBB\xBF#define ON_DISK 20\r\n");
  folder.write("my includes é/in_memory.h", "#error the header in memory comes first\n");
  folder.write("source é/beside.h", "#define BESIDE 50000\n");
  const auto file = folder.write("source é/k é.cl",
                                 "\xEF\xBB\xBF// größe\r\n#include \"on_disk.h\"\r\n#include \"in_memory.h\"\r\n"
                                 "#include \"beside.h\"\r\nkernel void k(global int* x) {\r\n"
                                 "  *x = BARE + ON_DISK + IN_MEMORY + SUM + BESIDE + \\\r\n FLAG; }\r\n");
  EXPECT_EQ(result_of(context, Source::from_file(file),
                      {.defines = {"BARE", "SUM=(1000 + 3000)"},
                       .include_paths = {folder.path() / "my includes é"},
                       .headers = {{"in_memory.h", "#define IN_MEMORY 300"}},
                       .extra_flags = {"-DFLAG=600000"}}),
            654321);
}

TEST_P(CompileContract, FastMathIsOffUnlessAskedFor) {
  constexpr const char* source = R"(kernel void k(global int* x) {
    #ifdef __FAST_RELAXED_MATH__
      *x = 1;
    #else
      *x = 0;
    #endif
    })";
  EXPECT_EQ(result_of(context, source), 0);
  EXPECT_EQ(result_of(context, source, {.fast_math = true}), 1);
}

TEST_P(CompileContract, AnUnoptimizedDebugBuildLinksItsHelpers) {
  EXPECT_EQ(
      result_of(context,
                "static inline int twice(int v) { return 2 * v; } kernel void k(global int* x) { *x = twice(*x); }",
                {.optimization = 0, .debug = true, .line_info = true, .max_registers = 32}),
      -2);
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"0 to 3"}, [&] { (void)compile(add_source, {.optimization = 4}); }));
}

TEST_P(CompileContract, AKernelTellsItsSignatureAndItsNeeds) {
  const Kernel kernel = compile(R"(kernel __attribute__((reqd_work_group_size(4, 1, 1)))
    void k(global const float4* in, global float* out, local int* extra, short n) {
      local float tile[256];
      tile[get_local_id(0) * n] = in->x + extra[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      *out = tile[n];
    })");
  const auto& [name, parameters, required] = kernel.signature();
  EXPECT_EQ(name, "k");
  EXPECT_THAT(required, ElementsAre(4, 1, 1));
  ASSERT_EQ(parameters.size(), 4);
  EXPECT_EQ(parameters[0].name, "in");
  EXPECT_EQ(parameters[0].type, (type_of<std::array<float, 4>>()));
  EXPECT_TRUE(parameters[0].read_only);
  EXPECT_FALSE(parameters[1].read_only);
  EXPECT_EQ(parameters[2].kind, ParameterKind::local);
  EXPECT_EQ(parameters[3].type, type_of<short>());

  const KernelInfo info = kernel.info(context);
  EXPECT_GE(info.max_group_size, 4);
  EXPECT_LE(info.max_group_size, device.info().max_group_size);
  EXPECT_GT(info.group_multiple, 0);
  // PoCL 5 does not count a kernel's own arrays.
  EXPECT_GE(info.local_bytes, GetParam() == "opencl" ? 0 : 1024);
  EXPECT_LE(info.max_launch_local_bytes + info.local_bytes, device.info().local_memory_bytes);
}

TEST_P(CompileContract, ABuildThatIsStoppedOrOutOfTimeDoesNotStart) {
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { (void)compile(add_source, {.stop = stopped_token()}); }));
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { (void)compile(add_source, {.timeout = 0s}); }));
  EXPECT_EQ(engine.cache_info().misses, 0);
}

TEST_P(CompileContract, ALanguageOrModeThatTheDeviceLacksIsRefused) {
  const bool takes_cuda = std::ranges::contains(device.info().languages, Language::cuda);
  const Source foreign = takes_cuda ? Source("\x03\x02\x23\x07 module") : Source("__global__ void k() {}");
  EXPECT_TRUE(throws(ErrorKind::unsupported, {takes_cuda ? "SPIR-V" : "CUDA C++", selector, "OpenCL C"},
                     [&] { (void)compile(foreign); }));
  if (device.info().can_check) return;
  EXPECT_TRUE(throws(ErrorKind::unsupported, {"checked"}, [&] { (void)compile(add_source, {.checked = true}); }));
}

TEST_P(CompileContract, ACacheHitChecksArgumentsTheSame) {
  (void)compile(add_source);
  const Engine second(isolated_options());
  const Kernel add = second.compile(add_source, {.device = selector});
  EXPECT_GT(second.cache_info().hits, 0);
  EXPECT_EQ(second.cache_info().misses, 0);
  Floats wrong{1};
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"argument 1 'x'", "int*", "holds float"},
                     [&] { second.execute(add, {.global = 1, .device = selector}, wrong, 1); }));
}

TENON_BACKEND_SUITE_ON(WorkerBuild, "cpu", "cuda");

TEST_P(WorkerBuild, EndsOnCancellationOrTimeoutAndTheNextOneWorks) {
  std::stop_source stop;
  auto pending = engine.compile_async(endless_source(), {.device = selector, .stop = stop.get_token()});
  EXPECT_EQ(pending.wait_for(50ms), std::future_status::timeout);
  stop.request_stop();
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { pending.get(); }));
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { (void)compile(endless_source(), {.timeout = 20ms}); }));
  EXPECT_EQ(compile(add_source).name(), "add");
}

TEST_P(WorkerBuild, ProgramVariablesSurviveTheCache) {
  for (int pass = 0; pass < 2; ++pass) {
    const Kernel kernel = compile("__device__ int total = 5; __global__ void k(int n) { total += n; }");
    queue.launch(kernel, {.global = 1}, 2);
    EXPECT_THAT(queue.read(kernel.variable("total", context).as<int>()), ElementsAre(7));
  }
  EXPECT_GT(engine.cache_info().hits, 0);
}

}  // namespace
}  // namespace tenon::test
