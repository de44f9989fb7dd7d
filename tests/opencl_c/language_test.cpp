// The features of OpenCL C that are not arithmetic.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <climits>
#include <numeric>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

TENON_BACKEND_SUITE_ON(OpenclC, "cpu", "cuda");

/// Runs a kernel whose first parameter is its output, which starts as zeros.
template <class T, class... Args>
std::vector<T> output_of(const Queue& queue, const Kernel& kernel, const LaunchOptions& launch, std::size_t count,
                         const Args&... arguments) {
  const Buffer<T> out = queue.context().upload(std::vector<T>(count));
  queue.launch(kernel, launch, out, arguments...);
  return queue.read(out);
}

template <class T>
void check_atomics(const Queue& queue, const std::string& type, const std::string& prefix) {
  const char* source = R"(
    #define UPDATE(p, id)                                                       \
      CALL(add)(p, step); CALL(sub)(p + 1, step); CALL(inc)(p + 2); CALL(dec)(p + 3); \
      CALL(min)(p + 4, (T)(id - 3) * step); CALL(max)(p + 5, (T)(id - 3) * step);  \
      CALL(or)(p + 6, step << id % 4); CALL(xor)(p + 7, (T)(id + 1) * step);    \
      CALL(and)(p + 8, ~(step << id % 4)); CALL(add)(p + 10, CALL(xchg)(p + 9, step)); \
      for (T seen = 0, old; (old = CALL(cmpxchg)(p + 11, seen, seen + step)) != seen;) seen = old;
    kernel void update(global T* out, T step) {
      local T shared[12];
      const int id = get_local_id(0);
      if (id < 12) shared[id] = out[12 + id];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_group_id(0) == 0) { UPDATE(shared, id) }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_group_id(0) == 0 && id < 12) out[12 + id] = shared[id];
      UPDATE(out, (int)get_global_id(0))
    })";
  const T step = (T{1} << ((8 * sizeof(T)) - 14)) + 1;
  const auto after = [&](T items) {
    T mixed = 0;
    for (T id = 0; id < items; ++id) mixed ^= (id + 1) * step;
    const T low = std::is_signed_v<T> ? -3 * step : 0;
    const T high = std::is_signed_v<T> ? (items - 4) * step : -step;
    return std::vector<T>{
        items * step, -items * step,      items,       -items, low, high, 15 * step, mixed, ~(15 * step),
        step,         (items - 1) * step, items * step};
  };
  std::vector<T> initial(24);
  initial[8] = initial[20] = ~T{0};
  const Buffer<T> out = queue.context().upload(initial);
  const Kernel kernel = queue.context().compile(source, {.defines = {"T=" + type, "CALL(name)=" + prefix + "##name"}});
  queue.launch(kernel, {.global = 1024, .local = 64}, out, step);
  EXPECT_EQ(queue.read(out.view(0, 12)), after(1024)) << "global " << prefix << type;
  EXPECT_EQ(queue.read(out.view(12, 12)), after(64)) << "local " << prefix << type;
}

TEST_P(OpenclC, AtomicsLoseNoUpdate) {
  check_atomics<std::int32_t>(queue, "int", "atomic_");
  check_atomics<std::uint32_t>(queue, "uint", "atomic_");
  check_atomics<std::int64_t>(queue, "long", "atom_");
  check_atomics<std::uint64_t>(queue, "ulong", "atom_");
}

TEST_P(OpenclC, AsyncCopiesGatherAndScatter) {
  const Kernel kernel = compile(R"(
    kernel void copy(global int3* out, global const int3* in, local int3* second) {
      local int3 first[37];
      const size_t group = get_group_id(0);
      prefetch(in, 4);
      event_t events[2] = {async_work_group_copy(first, in + 37 * group, 37, 0),
                           async_work_group_strided_copy(second, in + group, 37, 2, 0)};
      wait_group_events(2, events);
      if (get_local_id(0) + get_local_id(1) == 0) for (int i = 0; i < 37; ++i) first[i] += 1000 * second[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t done = async_work_group_strided_copy(out + group, first, 37, 2, 0);
      wait_group_events(1, &done);
    })");
  std::vector<int> in(std::size_t{74} * 4);
  std::iota(in.begin(), in.end(), 0);
  const auto out = output_of<int>(queue, kernel, {.global = {8, 3}, .local = {4, 3}}, in.size(), context.upload(in),
                                  local_memory<int>(std::size_t{37} * 4));
  for (int index = 0; index < std::ssize(in); ++index) {
    const int element = index / 4;
    const int copied = (4 * ((37 * (element % 2)) + (element / 2))) + (index % 4);
    ASSERT_TRUE(index % 4 == 3 || out[index] == copied + (1000 * index)) << index << ": " << out[index];
  }
}

TEST_P(OpenclC, PrintfFormatsScalarsAndVectors) {
  const Kernel kernel = compile(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void print(global int* out, float x) {
      if (get_global_id(0) != 37) return;
      printf("%d %5u|%-4x|%ld %hhd %c %s 100%%\n", -1, 2u, 255, -(1L << 40), 511, 'A', "text");
      printf("%.2f %e %g\n", x, (double)x, (half)x);
      printf("%2.1v4hlf %#v2hhx %v3hd %v2lu %v2lf\n", (float4)(x, 2, 3, 4), (uchar2)(250, 251), (short3)(-1, 2, 3),
             (ulong2)(ULONG_MAX, 0), (double2)(x, 0));
      printf(x > 0 ? "%s %hhd %v2hld\n" : "never\n", x > 1 ? "large" : "small", 511, (int2)(1, 2));
      printf("%lx %s %.0f %s %s %c\n", x, "a", 2, "b", 3, 67L);
      out[0] = 7 + printf("no arguments\n");
    })");
  testing::internal::CaptureStdout();
  const auto out = output_of<int>(queue, kernel, {.global = 64}, 1, 1.5F);
  queue.finish();
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-1     2|ff  |-1099511627776 -1 A text 100%\n1.50 1.500000e+00 1.5\n"
            "1.5,2.0,3.0,4.0 0xfa,0xfb -1,2,3 18446744073709551615,0 1.500000,0.000000\nlarge -1 1,2\n"
            "3ff8000000000000 a 0 b %s C\nno arguments\n");
  EXPECT_THAT(out, ElementsAre(7));
}

TEST_P(OpenclC, StructsByValueKeepTheirLayoutAndArePrivate) {
  struct Small {
    std::int8_t tag;
    std::int16_t number;
  };
  struct alignas(64) Aligned {
    std::int8_t tag;
    alignas(16) std::array<float, 4> direction;
    std::array<double, 3> weights;
  };
  const char* source = R"(
    typedef struct { char tag; short number; } Small;
    typedef struct __attribute__((aligned(64))) { char tag; float3 direction; double weights[3]; } Aligned;
    kernel void unpack(global float* out, char first, Small small, Aligned aligned, uchar second, float3 last, long16 wide) {
      const size_t i = get_global_id(0);
      aligned.weights[i] += 100;
      const float values[] = {first, small.tag, small.number, aligned.tag, aligned.direction.z,
                              aligned.weights[0] + aligned.weights[1] + aligned.weights[2], second, last.z, wide.sf};
      for (int field = i; field < 9; field += 3) out[field] = values[field];
    })";
  std::array<std::int64_t, 16> wide{};
  wide.back() = 9;
  for (const int level : {0, 3}) {
    EXPECT_THAT(
        output_of<float>(queue, compile(source, {.optimization = level}), {.global = 3}, 9, std::int8_t{1}, Small{2, 3},
                         Aligned{4, {0, 0, 5, 0}, {1, 2, 3}}, std::uint8_t{7}, std::array{0.F, 0.F, 8.F, 0.F}, wide),
        ElementsAre(1, 2, 3, 4, 5, 106, 7, 8, 9));
  }
}

TEST_P(OpenclC, ConstantArgumentsAndTablesMix) {
  const char* source = R"(
    typedef struct { int values[4]; } Row;
    constant int low[] = {1, 2, 3, 4};
    constant Row rows[] = {{{10, 20, 30, 40}}, {{50, 60, 70, 80}}};
    constant int* constant tables[] = {low + 1, rows[1].values};
    kernel void mix_up(global int* out, constant int* given) {
      const size_t i = get_global_id(0);
      constant int* either = i % 2 ? given : low;
      const Row copy = rows[i % 2];
      out[i] = either[i] + copy.values[i] + 100 * tables[i % 2][i / 2] + vload2(0, given).y + (int)sin(1e20f * i);
    }
    kernel void only_tables(global int* out) { out[get_global_id(0)] = tables[get_global_id(0)][1]; })";
  const auto given = context.upload(std::vector{5, 6, 7, 8});
  for (const int level : {0, 3}) {
    const Program program = context.build(source, {.optimization = level});
    EXPECT_THAT(output_of<int>(queue, program.kernel("mix_up"), {.global = 4}, 4, given),
                ElementsAre(217, 5072, 339, 6094));
    EXPECT_THAT(output_of<int>(queue, program.kernel("only_tables"), {.global = 2}, 2), ElementsAre(3, 60));
  }
}

TEST_P(OpenclC, GlobalOffsetsShiftOnlyGlobalIds) {
  const Kernel kernel = compile(R"(
    kernel void describe(global ulong* out) {
      if (get_global_id(0) != (1UL << 33) + 5 || get_global_id(1) != 10 || get_global_id(2) != 1) return;
      for (uint axis = 0; axis < 4; ++axis) {
        vstore4((ulong4)(get_global_offset(axis), get_group_id(axis), get_local_id(axis), get_num_groups(axis)), axis, out);
      }
      out[16] = get_work_dim();
    })");
  const std::uint64_t far = std::uint64_t{1} << 33;
  EXPECT_THAT(
      output_of<std::uint64_t>(queue, kernel, {.global = {8, 6, 1}, .local = {4, 2, 1}, .offset = {far, 7, 1}}, 17),
      ElementsAre(far, 1, 1, 2, 7, 1, 1, 3, 1, 0, 0, 1, 0, 0, 0, 1, 3));
}

TEST_P(OpenclC, KernelsCallKernels) {
  const Program program = context.build(R"(
    typedef struct { int amount; } Step;
    kernel void add(global int* out, Step step) { out[get_global_id(0)] += step.amount++; }
    kernel void add_twice(global int* out, Step step) { add(out, step); add(out, step); })");
  struct Step {
    int amount;
  };
  EXPECT_THAT(output_of<int>(queue, program.kernel("add"), {.global = 5}, 5, Step{3}), Each(3));
  EXPECT_THAT(output_of<int>(queue, program.kernel("add_twice"), {.global = 5}, 5, Step{3}), Each(6));
}

TEST_P(OpenclC, RequiredGroupSizeIsUsedAndEnforced) {
  const Kernel kernel = compile(R"(
    kernel __attribute__((reqd_work_group_size(3, 2, 1), vec_type_hint(int4))) void sizes(global int* out) {
      out[get_global_id(1) * 6 + get_global_id(0)] = 10 * get_local_size(0) + get_local_size(1);
    })");
  EXPECT_THAT(output_of<int>(queue, kernel, {.global = {6, 4}}, 24), Each(32));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"sizes", "3"},
                     [&] { output_of<int>(queue, kernel, {.global = {6, 4}, .local = {2, 2}}, 24); }));
}

TEST_P(OpenclC, TakesTheStandardBuildOptions) {
  const char* source = R"(
    kernel void options(global float* out) {
      out[0] = sizeof(1.0) + exp2(out[1] + 1);
      out[1] = __OPENCL_C_VERSION__;
    #ifdef __FAST_RELAXED_MATH__
      out[2] = 1;
    #endif
    #ifdef NUMBER
      out[2] = NUMBER;
    #endif
    })";
  const auto with = [&](std::vector<std::string> flags) {
    return output_of<float>(queue, compile(source, {.extra_flags = std::move(flags)}), {.global = 1}, 3);
  };
  EXPECT_THAT(with({"-cl-opt-disable", "-cl-kernel-arg-info", "-cl-denorms-are-zero", "-cl-strict-aliasing", "-w"}),
              ElementsAre(10, 120, 0));
  EXPECT_THAT(with({"-cl-mad-enable", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only"}),
              ElementsAre(10, 120, 0));
  EXPECT_THAT(with({"-cl-fast-relaxed-math", "-cl-std=CL1.1", "-cl-single-precision-constant"}),
              ElementsAre(6, 110, 1));
  EXPECT_THAT(with({"-D", "NUMBER=5", "-I", "."}), ElementsAre(10, 120, 5));
  EXPECT_TRUE(throws(ErrorKind::compilation, {"-cl-no-such-option"}, [&] { with({"-cl-no-such-option"}); }));

  const char* doubtful = "kernel void k(global int* out) { out[0] == 1; }";
  EXPECT_THAT(compile(doubtful).log(), HasSubstr("warning"));
  EXPECT_EQ(compile(doubtful, {.extra_flags = {"-w"}}).log(), "");
  EXPECT_TRUE(
      throws(ErrorKind::compilation, {"unused"}, [&] { (void)compile(doubtful, {.extra_flags = {"-Werror"}}); }));
}

TEST_P(OpenclC, InlinePtxRunsOnlyOnCuda) {
  const Source source(R"(kernel void reverse(global uint* out) {
      asm("brev.b32 %0, %1;" : "=r"(out[get_global_id(0)]) : "r"((uint)get_global_id(0)));
    })",
                      "reverse.cl");
  if (GetParam() == "cuda") {
    EXPECT_THAT(output_of<std::uint32_t>(queue, compile(source), {.global = 3}, 3), ElementsAre(0, 1U << 31, 1U << 30));
  } else {
    EXPECT_TRUE(throws(ErrorKind::compilation, {"reverse.cl:2", "inline PTX"}, [&] { (void)compile(source); }));
  }
}

TEST_P(OpenclC, OnlyWhatAKernelReachesIsRefused) {
  const char* source = R"(
    inline int twice(int x) { return 2 * x; }
    float4 sample(read_only image2d_t image, sampler_t sampler) { return read_imagef(image, sampler, (int2)0); }
    uint lane(void) { uint id; asm("mov.u32 %0, %%laneid;" : "=r"(id)); return id; }
    int undefined(int x);
    kernel void plain(global int* out) { out[0] = twice(21); }
    kernel void pictorial(read_only image2d_t image) {}
    kernel void incomplete(global int* out) { out[0] = undefined(1); })";
  for (const int level : {0, 3}) {
    const Program program = context.build(source, {.optimization = level});
    EXPECT_THAT(output_of<int>(queue, program.kernel("plain"), {.global = 1}, 1), ElementsAre(42));
    EXPECT_TRUE(throws(ErrorKind::compilation, {":7", "images"}, [&] { (void)program.kernel("pictorial"); }));
    EXPECT_TRUE(throws(ErrorKind::compilation, {":8", "'undefined'"}, [&] { (void)program.kernel("incomplete"); }));
  }
}

TEST_P(OpenclC, MacrosTellTheTruth) {
  std::string source;
  const auto require = [&](const std::string& condition) {
    source.append("#if !(").append(condition).append(")\n#error ").append(condition).append("\n#endif\n");
  };
  for (const std::string name : {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_int64_extended_atomics", "cl_khr_subgroups",
                                 "cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_amd_media_ops"}) {
    require((!std::ranges::contains(device.info().extensions, name) ? "!defined " : "defined ") + name);
  }
  require("!defined __IMAGE_SUPPORT__ && __OPENCL_VERSION__ == 120 && __ENDIAN_LITTLE__");
  require(GetParam() == "cuda" ? "defined __NVPTX__" : "!defined __NVPTX__");
  const Kernel kernel = compile(source + "kernel void size(global int* out) { out[0] = sizeof(size_t); }");
  EXPECT_THAT(output_of<int>(queue, kernel, {.global = 1}, 1), ElementsAre(8));
}

TEST_P(OpenclC, IntegerDivisionNeverTraps) {
  const char* source = R"(
    #define DIVIDE(T, lowest) (((T)((T)lowest + (T)(i / 3)) / (T)by[i % 3]) ^ ((T)((T)lowest + (T)(i / 3)) % (T)by[i % 3]))
    kernel void divide(global long* out, global const int* by) {
      const size_t i = get_global_id(0);
      vstore4((long4)(DIVIDE(int, INT_MIN), DIVIDE(long, LONG_MIN), DIVIDE(uint, 8), DIVIDE(char2, CHAR_MIN).y), i, out);
    })";
  for (const int level : {0, 3}) {
    const auto out = output_of<std::int64_t>(queue, compile(source, {.optimization = level}), {.global = 48}, 192,
                                             context.upload(std::vector{0, -1, 2}));
    EXPECT_THAT(std::vector(&out[8], &out[12]), ElementsAre(INT_MIN / 2, INT64_MIN / 2, 4, -64));
  }
}

TEST_P(OpenclC, BuiltInsOfKnownOperandsDoNotOverflow) {
  const Kernel kernel = compile(R"(kernel void k(global long* out) {
      vstore4((long4)(abs(INT_MIN), abs((long2)LONG_MIN).y / 2, mad_sat(1 << 20, 1 << 11, -5), mad_sat(-3 << 20, 1 << 20, 1)), 0, out);
    })");
  EXPECT_THAT(output_of<std::int64_t>(queue, kernel, {.global = 1}, 4),
              ElementsAre(1LL << 31, 1LL << 62, INT_MAX - 4, INT_MIN));
}

TEST_P(OpenclC, TheCallersRoundingModeIsNeitherUsedNorChanged) {
  const Kernel kernel =
      compile("kernel void sum(global float* out, float x, float y) { out[get_global_id(0)] = x + y; }");
  std::fesetround(FE_UPWARD);
  const auto out = output_of<float>(queue, kernel, {.global = 100}, 100, 1.0F, 0x1p-30F);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_THAT(out, Each(1.0F));
}

}  // namespace
}  // namespace tenon::test
