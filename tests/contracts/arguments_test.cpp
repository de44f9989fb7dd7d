// What a launch takes, converts and refuses.
#include "common.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(ArgumentContract);

TEST_P(ArgumentContract, AMismatchNamesTheKernelTheParameterAndBothTypes) {
  const Kernel axpy = compile(axpy_source);
  const auto y = context.upload(Floats{1});
  const auto refused = [&](const std::vector<std::string>& parts, const Arguments& arguments) {
    return throws(ErrorKind::invalid_argument, parts, [&] { queue.launch(axpy, {.global = 1}, arguments); });
  };
  EXPECT_TRUE(refused({"axpy: argument 2 'x' is 'const float*', but the buffer holds double"},
                      {y, context.allocate<double>(1), 1, 1}));
  EXPECT_TRUE(refused({"axpy", "takes 4", "given 3"}, {y, y, 1}));
  EXPECT_TRUE(refused({"'x'", "a value, float"}, {y, 1.0F, 1, 1}));
  EXPECT_TRUE(refused({"'a' is 'float'", "a buffer"}, {y, y, y, 1}));
  EXPECT_TRUE(refused({"'n' is 'uint'", "-1 does not fit"}, {y, y, 1, -1}));
  EXPECT_TRUE(refused({"'n'", "4294967296 does not fit"}, {y, y, 1, 1LL << 32}));
  EXPECT_TRUE(refused({"'n'", "double 1 does not fit"}, {y, y, 1, 1.0}));
  EXPECT_TRUE(refused({"'a'", "16777217 does not fit"}, {y, y, 16777217, 1}));
  EXPECT_TRUE(refused({"'a'", "1e+300 does not fit"}, {y, y, 1e300, 1}));
  EXPECT_TRUE(refused({"'x'", "Engine::execute"}, {y, Floats{1}, 1, 1}));
  EXPECT_TRUE(refused({"'x'", "local memory"}, {y, local_memory<float>(1), 1, 1}));
  EXPECT_TRUE(refused({"'x'", "nullptr"}, {y, Buffer<float>(), 1, 1}));

  queue.launch(axpy, {.global = 1}, y, context.upload(Ints{0x40000000}).as<float>(), 0.25, std::size_t{1});
  EXPECT_THAT(queue.read(y), ElementsAre(1.5));
}

TEST_P(ArgumentContract, StructsAndVectorsHaveTheSourcesLayout) {
  struct Mixed {
    char tag;
    double weight;
    short count;
  };
  struct alignas(16) Wide {
    int value;
  };
  const Kernel kernel = compile(R"(
    typedef struct { char tag; double weight; short count; } Mixed;
    typedef struct __attribute__((aligned(16))) { int value; } Wide;
    kernel void k(global uint4* out, char first, Wide w, Mixed m, float3 v, global const Mixed* list,
                  global const float3* points, global int* none, local int* scratch) {
      scratch[1] = first;
      out[0] = (uint4)(scratch[1], m.tag + m.weight + m.count, w.value, v.x + v.y + v.z);
      out[1] = (uint4)(list[1].count, points[1].z, none == 0, 0);
    })");
  const auto out = context.allocate<int>(8);
  const auto points = context.upload(Floats{0, 0, 0, 0, 0, 0, 6, 0});
  const auto launch = [&](const Argument& mixed, const AnyBuffer& list) {
    queue.launch(kernel, {.global = 1}, out, 1, Wide{3}, mixed, std::array<float, 3>{1, 1, 2}, list, points, nullptr,
                 local_memory<int>(2));
  };
  const auto list = context.upload(std::vector<Mixed>{{}, {.count = 5}});
  launch(Mixed{1, 10, 100}, list);
  EXPECT_THAT(queue.read(out), ElementsAre(1, 111, 3, 4, 5, 6, 1, 0));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'m'", "16 bytes for 24"}, [&] { launch(Wide{}, list); }));
  EXPECT_TRUE(
      throws(ErrorKind::invalid_argument, {"'list'", "24 bytes"}, [&] { launch(Mixed{}, context.allocate<Wide>(1)); }));
}

TEST_P(ArgumentContract, OverlappingArgumentsSeeEachOthersWrites) {
  const Kernel kernel =
      compile("kernel void k(global int* a, global int* b, int at) { a[at] = 1; *b += 2; a[at] *= 10; }");
  const auto x = context.upload(Ints(2048));
  queue.launch(kernel, {.global = 1}, x, x, 0);
  EXPECT_THAT(queue.read(x.view(0, 1)), ElementsAre(30));
  queue.launch(kernel, {.global = 1}, x, x.view(1024, 1), 1024);
  EXPECT_THAT(queue.read(x.view(1024, 1)), ElementsAre(30));

  Ints host(2048);
  engine.execute(kernel, {.global = 1, .device = selector}, host, std::span(host).subspan(1024), 1024);
  EXPECT_EQ(host[1024], 30);
  const UnifiedBuffer<int> unified(1);
  queue.launch(kernel, {.global = 1}, unified, unified, 0);
  EXPECT_THAT(unified.read(), ElementsAre(30));
}

TEST_P(ArgumentContract, APrimeSizeWorksAndEmptyWorkDoesNothing) {
  const Kernel add = compile(add_source);
  Ints x(10008);
  engine.execute(add, {.global = 10007, .device = selector}, x, 1);
  engine.execute(add, {.global = {5, 0}, .device = selector}, x, 1);
  EXPECT_EQ(std::ranges::count(x, 1), 10007);
  EXPECT_EQ(x.back(), 0);

  Ints none;
  engine.execute(add, {.global = 0, .device = selector}, none, 1);
  const auto empty = context.upload(none);
  queue.launch(add, {.global = 0, .local = 64}, empty, 1);
  queue.fill(empty, 1);
  queue.copy(empty, empty);
  EXPECT_TRUE(queue.map(empty).empty());
  EXPECT_EQ(queue.read(empty), none);
}

TEST_P(ArgumentContract, SizesThatCannotWorkAreRefused) {
  const Kernel add = compile(add_source);
  const auto x = context.allocate<int>(1);
  const std::pair<LaunchOptions, std::string> cases[] = {
      {{}, "needs a global size"},
      {{.global = -1}, "negative"},
      {{.global = {1ULL << 32, 1ULL << 32}}, "2^63"},
      {{.global = 1, .offset = -1}, "offset"},
      {{.global = 1, .offset = {0, 0}}, "more dimensions"},
      {{.global = 10, .local = 4}, "does not divide"},
      {{.global = 4, .local = 0}, "zero"},
      {{.global = 1ULL << 32, .local = 1ULL << 32}, "work-items that this kernel's groups can have"},
      {{.global = 1, .shared_bytes = SIZE_MAX}, "local memory"}};
  for (const auto& entry : cases) {
    EXPECT_TRUE(
        throws(ErrorKind::invalid_argument, {"add", entry.second}, [&] { queue.launch(add, entry.first, x, 1); }));
  }
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"negative"}, [&] { (void)context.allocate<int>(SIZE_MAX / 2); }));
}

}  // namespace
}  // namespace tenon::test
