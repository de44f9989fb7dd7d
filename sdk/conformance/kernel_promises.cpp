// Building and launching.
#include <fstream>
#include <tenon/sdk/includes.hpp>

#include "promise.hpp"

namespace tenon::conformance {
namespace {

TENON_PROMISE(Kernels, Signature, "a signature gives each parameter's kind and a slot of its own in the block") {
  const Built built = build(add_source());
  for (const sdk::Signature& kernel : built.description.kernels) {
    std::uint32_t end = 0;
    for (const sdk::Parameter& parameter : kernel.parameters) {
      EXPECT_GE(parameter.offset, end) << kernel.name << ": " << parameter.name;
      end = parameter.offset + parameter.size;
    }
    EXPECT_LE(end, kernel.argument_bytes) << kernel.name;
    EXPECT_LE(kernel.argument_bytes, std::uint32_t{TENON_MAX_ARGUMENT_BYTES}) << kernel.name;
  }
  const auto parameters = create(built, "add").signature.parameters;
  ASSERT_EQ(parameters.size(), 2U);
  for (int kind = TENON_PARAMETER_BUFFER; const sdk::Parameter& parameter : parameters) {
    EXPECT_TRUE(std::cmp_equal(parameter.kind, kind--) || parameter.kind == TENON_PARAMETER_UNTYPED);
    EXPECT_TRUE(parameter.scalar == TENON_SCALAR_I32 || parameter.scalar == TENON_SCALAR_UNKNOWN);
    EXPECT_EQ(parameter.flags & TENON_PARAMETER_READ_ONLY, 0U);
  }
}

TENON_PROMISE(Kernels, EverySize, "without a local size, a launch runs each work-item once and no other") {
  const Runnable add = adder();
  for (const std::size_t count : {1, 64, 10'007}) {
    const Memory x = upload(Ints(count + 1024));
    launch(queue, {add, line(count), x, 3});
    Ints expected(count, 3);
    expected.resize(count + 1024);
    EXPECT_TRUE(same(download(x), expected)) << count << " work-items";
  }
}

TENON_PROMISE(Kernels, LargestGroup, "a kernel runs in groups of its max_group_size") {
  const Runnable add = adder();
  std::uint32_t local = add.info->max_group_size;
  if (local == 0) throw NotClaimed("the kernel reports no largest group");
  EXPECT_TRUE(info.max_group_size == 0 || local <= info.max_group_size);
  if (info.max_local[0] != 0) local = std::min(local, info.max_local[0]);
  const std::size_t count = std::size_t{2} * local;
  const Memory x = upload(ascending(count));
  launch(queue, {add, line(count, local), x, 1});
  EXPECT_TRUE(same(download(x), ascending(count, 1)));
}

TENON_PROMISE(Kernels, Addresses, "without TENON_EXTENSION_VIEWS, memory plus an offset reaches that part") {
  if (devices.device_extension(device, TENON_EXTENSION_VIEWS) != nullptr) throw NotClaimed("the device has views");
  const Memory x = upload({0, 0, 0});
  launch(queue, {adder(), line(1), Memory{x.handle + 4, 4}, 5});
  EXPECT_TRUE(same(download(x), {0, 5, 0}));
}

TENON_PROMISE(Lifetimes, Arguments, "a launch and its arguments are borrowed only for the call") {
  const Runnable add = adder();
  const Memory x = upload({0});
  occupy(queue);
  for (const int n : {1, 20, 300}) launch(queue, {add, line(1), x, n});
  EXPECT_TRUE(same(download(x), {321}));
}

TENON_PROMISE(Errors, Compilation, "bad source is TENON_COMPILATION, names its file, and leaves the outputs alone") {
  sdk::Source source = add_source();
  source.name = "garbled-source";
  source.text = "\n\nthis is no kernel ?\n";
  tenon_program* program = nullptr;
  tenon_artifact* description = nullptr;
  try {
    check(engine.program_build(context, sdk::SourceView(source).get(), {}, &program, &description));
    ADD_FAILURE() << "it was built";
  } catch (const sdk::Error& error) {
    EXPECT_EQ(error.code(), TENON_COMPILATION) << error.what();
    EXPECT_NE(std::string(error.what()).find(source.name), std::string::npos) << error.what();
    EXPECT_TRUE(program == nullptr && description == nullptr);
  }
}

TENON_PROMISE(Errors, StoppedBuild, "a build that its stop interrupts reports the stop's code") {
  sdk::Source source = add_source();
  source.defines.emplace_back("NOT_IN_THE_CACHE");
  tenon_program* program = nullptr;
  tenon_artifact* description = nullptr;
  const tenon_code code =
      code_of(engine.program_build(context, sdk::SourceView(source).get(), cancelled(), &program, &description));
  if (code == TENON_OK) {
    description->release(description);
    engine.program_destroy(program);
    throw NotClaimed("the build finished without looking at its stop");
  }
  EXPECT_EQ(code, TENON_CANCELLED);
}

TENON_PROMISE(Kernels, Grid, "work-items see three dimensions, the offset and the local size") {
  const Memory out = upload(Ints(48));
  launch(queue, {opencl_kernel("where"), {{4, 6, 2}, {1, 2, 3}, {2, 3, 1}, 3}, out});
  Ints expected;
  for (int at = 0; at < 48; ++at) {
    const int x = at % 4;
    const int y = at / 4 % 6;
    const int z = at / 24;
    expected.push_back(3'000'000 + ((z + 3) * 100'000) + ((y + 2) * 1000) + (y % 3 * 100) + ((x + 1) * 10) + (x % 2));
  }
  EXPECT_TRUE(same(download(out), expected));
}

TENON_PROMISE(Kernels, LocalMemory, "each group has its own local memory, up to max_launch_local_bytes, and barriers") {
  const Runnable reverse = opencl_kernel("reverse");
  const std::uint64_t rest = (reverse.info->max_launch_local_bytes / TENON_LOCAL_ALIGNMENT - 1) * TENON_LOCAL_ALIGNMENT;
  ASSERT_GE(reverse.info->max_launch_local_bytes, 2U * TENON_LOCAL_ALIGNMENT);
  const Memory x = upload(ascending(8));
  launch(queue, {reverse, line(8, 4), x, Local{16}, Local{rest}, static_cast<int>((rest / 4) - 1)});
  EXPECT_TRUE(same(download(x), {3003, 3002, 3001, 3000, 3007, 3006, 3005, 3004}));
}

TENON_PROMISE(Kernels, Values, "scalars, structs, vectors and the null buffer arrive through their slots") {
  struct Item {
    char tag;
    std::int64_t weight;
  };
  const Memory out = upload(Ints(4));
  launch(queue, {opencl_kernel("values"), line(1), out, std::int8_t{-5}, Item{1, std::int64_t{20} << 32},
                 std::array{1, 2, 3, 4}, Memory{}});
  EXPECT_TRUE(same(download(out), {-5, 21, 4, 1}));
}

TENON_PROMISE(Kernels, Capabilities, "kernels can use the doubles, halves and 64-bit atomics that the device claims") {
  const auto has = [&](std::uint32_t capability) { return (info.capabilities & capability) != 0 ? 1 : 0; };
  const Memory x = upload({0, 0, 1, 1});
  launch(queue, {opencl_kernel("claims"), line(1), x});
  EXPECT_TRUE(same(download(x), {0, has(TENON_CAPABILITY_ATOMICS_64), 1 + has(TENON_CAPABILITY_FP64),
                                 1 + has(TENON_CAPABILITY_FP16)}));
}

TENON_PROMISE(Kernels, Includes, "a build follows its defines and headers, and an included file that changes") {
  const sdk::Source source{.text =
                               "#include \"file.h\"\n#include \"memory.h\"\n"
                               "kernel void k(global int* x) { *x = IN_FILE + IN_MEMORY + DEFINED; }",
                           .name = "includes.cl",
                           .defines = {"DEFINED=100"},
                           .include_paths = {sdk::to_text(subject.scratch.path())},
                           .headers = {{"memory.h", "#define IN_MEMORY 20"}}};
  const Memory x = upload({0});
  for (const int value : {1, 2}) {
    subject.scratch.write("file.h", "#define IN_FILE " + std::to_string(value) + '\n');
    launch(queue, {create(build(source), "k"), line(1), x});
    EXPECT_TRUE(same(download(x), {120 + value}));
  }
}

TENON_PROMISE(Kernels, Checked, "in checked code a bad access is TENON_KERNEL_FAULT, and the device works on") {
  if ((info.capabilities & TENON_CAPABILITY_CHECKED) == 0) throw NotClaimed("the device has no checked mode");
  sdk::Source source = add_source();
  source.flags |= TENON_COMPILE_CHECKED;
  const Runnable add = create(build(source), "add");
  const Memory x = upload({0, 0});
  const Launch too_far(add, line(2), Memory{x.handle, 4}, 1);
  const tenon_code at_once = code_of(engine.queue_launch(queue, &too_far));
  EXPECT_EQ(at_once != TENON_OK ? at_once : code_of(contexts.queue_finish(queue)), TENON_KERNEL_FAULT);
  check(contexts.queue_resume(queue));
  EXPECT_EQ(download(x)[1], 0);
}

TENON_PROMISE(Kernels, Cuda, "a device that claims CUDA C++ runs it, with dynamic shared memory") {
  const Runnable swap = create(build({.language = TENON_LANGUAGE_CUDA,
                                      .text = R"(__global__ void swap(int* x) {
                                        extern __shared__ int tile[];
                                        tile[threadIdx.x] = x[blockIdx.x * 2 + threadIdx.x];
                                        __syncthreads();
                                        x[blockIdx.x * 2 + threadIdx.x] = tile[1 - threadIdx.x]; })",
                                      .name = "swap.cu"}),
                               "swap");
  const Memory x = upload(ascending(4));
  Launch with_shared(swap, line(4, 2), x);
  with_shared.local_bytes = 8;
  launch(queue, with_shared);
  EXPECT_TRUE(same(download(x), {1, 0, 3, 2}));
}

TENON_PROMISE(Kernels, Ptx, "a device that claims PTX runs it") {
  const Built built = build({.language = TENON_LANGUAGE_PTX,
                             .text = ".version 7.0\n.target sm_52\n.address_size 64\n"
                                     ".visible .entry seven(.param .u64 to) {\n"
                                     "  .reg .u64 %to;\n  ld.param.u64 %to, [to];\n  st.u32 [%to], 7;\n  ret;\n}\n",
                             .name = "seven.ptx"});
  const Memory x = upload({0});
  launch(queue, {create(built, "seven"), line(1), x});
  EXPECT_TRUE(same(download(x), {7}));
}

}  // namespace
}  // namespace tenon::conformance
