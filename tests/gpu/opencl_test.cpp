#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>

#include "fail_each_call.hpp"

namespace tenon::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TENON_BACKEND_SUITE_ON(OpenCl, "opencl", "opencl_gpu");

template <class Native>
auto owned(Native handle, cl_int (*release)(Native)) {
  return std::unique_ptr<std::remove_pointer_t<Native>, decltype(release)>(handle, release);
}

cl_device_id device_of(const Context& context) {
  cl_device_id id = nullptr;
  EXPECT_EQ(clGetContextInfo(context.native().as<cl_context>(), CL_CONTEXT_DEVICES, sizeof(void*),
                             static_cast<void*>(&id), nullptr),
            CL_SUCCESS);
  return id;
}

TEST_P(OpenCl, NamesOfBuiltInFunctionsStayAsWritten) {
  const Kernel kernel = compile("kernel void shuffle(global int* step, int length) { *step = length; }");
  EXPECT_EQ(kernel.name(), "shuffle");
  EXPECT_THAT(kernel.signature().parameters,
              ElementsAre(testing::Field(&Parameter::name, "step"), testing::Field(&Parameter::name, "length")));
}

TEST_P(OpenCl, TypedefsAndStructsAreWhatTheDriverSees) {
  struct alignas(32) Wide {
    char tag;
    double value;
  };
  const std::string source = R"(
      #if defined(__NV_CL_C_VERSION) || defined(POCL_DEVICE_ADDRESS_BITS)
      typedef double real;
      #else
      typedef float real;
      #endif
      typedef struct __attribute__((aligned(32))) { char tag; double value; } Wide;
      typedef int3 triple;
      struct Unseen;
      kernel void k(global real* out, char c, Wide wide, triple t, global struct Unseen* unseen) {
        *out = c + wide.tag + wide.value + t.z;
      })";
  for (const char* origin : {"the compiler", "the cache"}) {
    const Context fresh = device.create_context();
    const Kernel kernel = fresh.compile(source);
    const auto& parameters = kernel.signature().parameters;
    EXPECT_EQ(parameters.at(0).type, type_of<double>()) << origin;
    EXPECT_EQ(parameters.at(2).type, type_of<Wide>()) << origin;
    EXPECT_EQ(parameters.at(3).type, (ElementType{Scalar::i32, 3, 16})) << origin;
    const auto out = fresh.allocate<double>(1);
    const std::array<int, 4> triple{0, 0, 4000};
    fresh.default_queue().launch(kernel, {.global = 1}, out, char{1}, Wide{20, 300},
                                 Argument::value(parameters[3].type, &triple), nullptr);
    EXPECT_THAT(fresh.default_queue().read(out), ElementsAre(4321)) << origin;
  }
}

TEST_P(OpenCl, OnlyTheKernelWithAnImageIsRefused) {
  const Program program = context.build(std::string(add_opencl) + "kernel void look(read_only image2d_t picture) {}");
  EXPECT_EQ(program.kernel("add").name(), "add");
  EXPECT_TRUE(throws(ErrorKind::compilation, {"picture", "images"}, [&] { (void)program.kernel("look"); }));
}

TEST_P(OpenCl, AKernelWithoutParametersLeavesTheOthersTheirTypes) {
  const Program program = context.build(std::string("kernel void none() {}\n") + add_opencl);
  const auto x = context.upload(std::vector<int>(1));
  queue.launch(program.kernel("none"), {.global = 1});
  queue.launch(program.kernel("add"), {.global = 1}, x, 3);
  EXPECT_EQ(queue.read(x).front(), 3);
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'x'", "float"},
                     [&] { queue.launch(program.kernel("add"), {.global = 1}, context.allocate<float>(1), 3); }));
}

TEST_P(OpenCl, AnErrorNamesTheUsersFileAndLine) {
  EXPECT_TRUE(throws(ErrorKind::compilation, {"my file.cl:2:", "missing"}, [&] {
    (void)compile({"\nkernel void k(global int* x) { *x = missing; }", "my file.cl"}, {.defines = {"A", "B=1 + 2"}});
  }));
}

TEST_P(OpenCl, HeadersInMemoryKeepNamesAndTypes) {
  const Kernel kernel =
      compile("#include \"lib/types.h\"\nkernel void k(global item* x) { *x = SUM; }",
              {.defines = {"SUM=sizeof(\"a b\") + 1"}, .headers = {{"lib/types.h", "typedef short item;"}}});
  EXPECT_EQ(kernel.signature().parameters.at(0).name, "x");
  EXPECT_EQ(kernel.signature().parameters.at(0).type, type_of<short>());
  const auto x = context.allocate<short>(1);
  queue.launch(kernel, {.global = 1}, x);
  EXPECT_THAT(queue.read(x), ElementsAre(5));
  EXPECT_TRUE(
      throws(ErrorKind::unsupported, {"../up.h"}, [&] { (void)compile(add_opencl, {.headers = {{"../up.h", ""}}}); }));
}

TEST_P(OpenCl, AnErrorInAHeaderNamesItsOwnPath) {
  const TemporaryDirectory folder;
  const auto header = folder.write("my headers/bad.h", "\n#error planted");
  EXPECT_TRUE(throws(ErrorKind::compilation, {header.string() + ":2:"}, [&] {
    (void)compile("#include <bad.h>\nkernel void k() {}", {.include_paths = {header.parent_path()}});
  }));
  EXPECT_TRUE(std::filesystem::exists(header));
}

TEST_P(OpenCl, RunsSpirvWhereTheDriverTakesIt) {
  // kernel void put(global int* x) { *x = 42; }
  const std::vector<std::vector<std::uint32_t>> instructions{{17, 4},
                                                             {17, 6},               // Capability Addresses, Kernel
                                                             {14, 2, 2},            // MemoryModel Physical64 OpenCL
                                                             {15, 6, 1, 0x747570},  // EntryPoint Kernel %1 "put"
                                                             {19, 2},               // %2 = TypeVoid
                                                             {21, 3, 32, 0},        // %3 = TypeInt 32
                                                             {32, 4, 5, 3},     // %4 = TypePointer CrossWorkgroup %3
                                                             {33, 5, 2, 4},     // %5 = TypeFunction %2 %4
                                                             {43, 3, 6, 42},    // %6 = Constant 42
                                                             {54, 2, 1, 0, 5},  // %1 = Function
                                                             {55, 4, 7},        // %7 = FunctionParameter
                                                             {248, 8},          // Label
                                                             {62, 7, 6},        // Store %7 %6
                                                             {253},
                                                             {56}};  // Return, FunctionEnd
  std::vector<std::uint32_t> words{0x07230203, 0x10000, 0, 9, 0};
  for (auto instruction : instructions) {
    instruction[0] |= instruction.size() << 16;
    words.insert(words.end(), instruction.begin(), instruction.end());
  }
  const Source source(std::string(reinterpret_cast<const char*>(words.data()), words.size() * 4), "put.spv");
  if (!std::ranges::contains(device.info().languages, Language::spirv)) {
    EXPECT_TRUE(throws(ErrorKind::unsupported, {"SPIR-V"}, [&] { (void)compile(source); }));
    GTEST_SKIP() << device.info().driver << " takes no SPIR-V";
  }
  const auto x = context.allocate<int>(1);
  queue.launch(compile(source), {.global = 1}, x);
  EXPECT_THAT(queue.read(x), ElementsAre(42));
}

TEST_P(OpenCl, TheApplicationUsesTenonsObjects) {
  const auto x = context.upload(std::vector<int>(8, 1));
  const Event added = queue.launch(compile(add_opencl), {.global = 8}, x, 2);
  auto* const event = added.native().as<cl_event>();
  const auto own = owned(clCreateCommandQueue(context.native().as<cl_context>(), device_of(context), 0, nullptr),
                         clReleaseCommandQueue);
  std::array<int, 8> values{};
  ASSERT_EQ(clEnqueueReadBuffer(own.get(), x.native().as<cl_mem>(), CL_TRUE, 0, sizeof values, values.data(), 1, &event,
                                nullptr),
            CL_SUCCESS);
  EXPECT_THAT(values, Each(3));

  values.fill(7);
  ASSERT_EQ(clEnqueueWriteBuffer(queue.native().as<cl_command_queue>(), x.native().as<cl_mem>(), CL_FALSE, 0,
                                 sizeof values, values.data(), 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_THAT(queue.read(x), Each(7));
}

TEST_P(OpenCl, AnEventKeepsANativeFormAfterItsQueueIsGone) {
  const Event finished = [&] {
    const Queue dropped = context.create_queue();
    Event filled = dropped.fill(context.allocate<int>(8), 1);
    dropped.finish();
    return filled;
  }();
  auto* const event = finished.native().as<cl_event>();
  EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
  EXPECT_EQ(finished.native(), NativeHandle(event));
  context.close();
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"closed"}, [&] { (void)finished.native(); }));
}

TEST_P(OpenCl, TenonUsesTheApplicationsObjectsAndLeavesThemAlive) {
  cl_device_id id = device_of(context);
  const auto theirs = owned(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr), clReleaseContext);
  const auto stream = owned(clCreateCommandQueue(theirs.get(), id, 0, nullptr), clReleaseCommandQueue);
  std::array<int, 8> values{};
  const auto memory = owned(clCreateBuffer(theirs.get(), CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), nullptr),
                            clReleaseMemObject);
  const auto gate = owned(clCreateUserEvent(theirs.get(), nullptr), clReleaseEvent);
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"another cl_context"},
                     [&] { (void)context.import_buffer<int>(memory.get(), 8); }));

  const Context inside = device.import_context(theirs.get());
  EXPECT_TRUE(
      throws(ErrorKind::invalid_argument, {"32 bytes"}, [&] { (void)inside.import_buffer<int>(memory.get(), 9); }));
  const Queue imported = inside.import_queue(stream.get());
  const Kernel add = inside.compile(add_opencl);
  imported.await(inside.import_event(gate.get()));
  const Event added = imported.launch(add, {.global = 8}, inside.import_buffer<int>(memory.get(), 8), 5);
  EXPECT_FALSE(added.wait_for(std::chrono::milliseconds(20)));
  ASSERT_EQ(clSetUserEventStatus(gate.get(), CL_COMPLETE), CL_SUCCESS);
  inside.close();

  ASSERT_EQ(
      clEnqueueReadBuffer(stream.get(), memory.get(), CL_TRUE, 0, sizeof values, values.data(), 0, nullptr, nullptr),
      CL_SUCCESS);
  EXPECT_THAT(values, Each(5));
}

void import_own_objects(const Context& context) {
  const Queue queue = context.default_queue();
  const auto x = context.allocate<int>(4);
  const Event filled = context.import_queue(queue.native()).fill(context.import_buffer<int>(x.native(), 4), 1);
  context.import_event(filled.native()).wait();
  std::ignore = context.device().import_context(context.native());
}

TEST(FailingOpenCl, EachFailureNamesItsStatusAndLeaksNothing) {
  Dl_info loader{};
  dladdr(dlsym(RTLD_NEXT, "clGetPlatformIDs"), &loader);
  if (!read_file(loader.dli_fname).contains("OPENCL_LAYERS")) GTEST_SKIP() << loader.dli_fname << " has no layers";
  in_own_process([] {
    DriverFaults& faults = load_faults("libopencl_layer.so");
    const ScopedVariable layer("OPENCL_LAYERS", build_path("tests/stand-in/libopencl_layer.so"));
    // Only the calls that a build makes need a slow one from source.
    const auto use = [](const std::string& function) {
      const bool builds = function.empty() || function.contains("Program") || function.starts_with("clGetKernel");
      return use_everything("opencl:cpu",
                            isolated_options({{"log.level", "off"}, {"cache.enabled", builds ? "false" : "true"}}),
                            import_own_objects);
    };
    fail_each_call(faults, CL_OUT_OF_HOST_MEMORY, use, [](const std::string& /*function*/, const Error& error) {
      return error.kind() == ErrorKind::unavailable || std::string_view(error.what()).contains("CL_OUT_OF_HOST_MEMORY");
    });
    EXPECT_EQ(faults.handles, 0);
  });
}

}  // namespace
}  // namespace tenon::test
