// Kernels that the cuda backend compiles again for their launches, on a real GPU.
#include <numeric>

#include "helpers.hpp"

namespace tenon::test {
namespace {

using testing::Each;
using testing::ElementsAre;

struct CudaVariants : BackendTest {
  Engine eager{isolated_options({{"backends.cuda.specialize", "always"}})};
};
INSTANTIATE_TEST_SUITE_P(, CudaVariants, testing::Values("cuda"), backend_name);

TEST_P(CudaVariants, EachPromiseIsCheckedAtEachLaunch) {
  const Context own = eager.context(selector);
  const Queue ordered = own.default_queue();
  const Kernel kernel = own.compile(R"(kernel void k(global int* to, global const int* from, int n) {
      const int row = 4 * get_global_id(0);
      for (int i = 0; i < n; ++i) to[row] += from[row + i % 4];
    })");
  std::vector<int> counting(16);
  std::iota(counting.begin(), counting.end(), 1);
  const auto from = own.upload(counting);
  const auto run = [&](const LaunchOptions& options, bool in_place, std::size_t skipped, int n) {
    const auto to = own.upload(counting);
    ordered.launch(kernel, options, to, (in_place ? to : from).view(skipped, 16 - skipped), n);
    const std::vector<int> all = ordered.read(to);
    return std::array{all[0], all[4]};
  };
  EXPECT_THAT(run({.global = 1}, false, 0, 8), ElementsAre(21, 5));
  EXPECT_THAT(run({.global = 1}, true, 0, 8), ElementsAre(31, 5));
  EXPECT_THAT(run({.global = 1}, false, 1, 8), ElementsAre(29, 5));
  EXPECT_THAT(run({.global = 1, .offset = 1}, false, 0, 8), ElementsAre(1, 57));
  EXPECT_THAT(run({.global = 1}, false, 0, 2), ElementsAre(4, 5));
  EXPECT_THAT(run({.global = 2}, false, 0, 8), ElementsAre(21, 57));
}

TEST_P(CudaVariants, TailsAndLargeIdsStayWhole) {
  const Context own = eager.context(selector);
  const Kernel kernel =
      own.compile("kernel void k(global ulong* x) { x[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }");
  for (const auto& [size, offset] : {std::pair<std::size_t, std::uint64_t>{1024, 0}, {1009, 0}, {1024, 1ULL << 33}}) {
    const auto x = own.upload(std::vector<std::uint64_t>(1025));
    own.default_queue().launch(kernel, {.global = size, .offset = offset}, x);
    EXPECT_THAT(own.default_queue().read(x.view(size - 1, 2)), ElementsAre(offset + size - 1, 0));
  }
}

/// Runs `k(out, in, n)` as a variant and as general code. `in` holds scattered numbers below 1000.
void expect_same_as_general(const Context& eager, const Context& general, const std::string& source,
                            const LaunchOptions& options, int n) {
  std::vector<int> in(n);
  for (int at = 0; at < n; ++at) in[at] = static_cast<int>((at * 2654435761U >> 12) % 1000);
  const auto results = [&](const Context& where, int optimization) {
    const auto out = where.upload(in);
    where.default_queue().launch(where.compile(source, {.optimization = optimization}), options, out, where.upload(in),
                                 n);
    return where.default_queue().read(out);
  };
  const std::vector<int> expected = results(general, 0);
  EXPECT_TRUE(expected != in) << source;
  EXPECT_TRUE(results(eager, 3) == expected) << source;
}

TEST_P(CudaVariants, BlocksThatRunSeveralGroupsRunEachOnce) {
  const auto check = [&](const std::string& body, const LaunchOptions& options, int n) {
    expect_same_as_general(eager.context(selector), context,
                           "kernel void k(global int* out, global const int* in, int n) {" + body + '}', options, n);
  };
  const std::string flat = "int i = get_global_id(0); if (i < n) out[i] += in[i] > 500 ? in[in[i]] : 1;";
  check(flat, {.global = 4'000'256, .local = 256}, 4'000'037);
  check(flat, {.global = 4'000'037, .offset = 5}, 4'000'000);
  check(R"(int x = get_global_id(0), y = get_global_id(1), i = y * 2003 + x;
           if (x > 0 && y > 0 && y < 2010) out[i] += in[i - 1] + 2 * in[i - 2003] + 3 * in[i + 2003];)",
        {.global = {2003, 2011}}, 2003 * 2011);
  check(R"(local int tile[64];
           int me = get_local_id(0) + 8 * get_local_id(1), i = (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * 64 + me;
           tile[me] = out[i] + get_group_id(1);
           barrier(CLK_LOCAL_MEM_FENCE);
           out[i] = tile[63 - me] + in[i];)",
        {.global = {2008, 2024}, .local = {8, 8}}, 2008 * 2024);
  // The threads that have returned must not come back for the next group's barrier.
  check(R"(local int tile[32];
           int me = get_local_id(0);
           if (me >= 32) return;
           tile[me] = in[get_global_id(0)];
           barrier(CLK_LOCAL_MEM_FENCE);
           out[get_global_id(0)] += tile[31 - me];)",
        {.global = 1 << 22, .local = 128}, 1 << 22);
}

TEST_P(CudaVariants, LoadsThatStartEarlyKeepTheirConditions) {
  // Most of the addresses that are not read lie far outside the buffer.
  expect_same_as_general(eager.context(selector), context, R"(
      kernel void k(global int* out, global const int* in, int n) {
        for (int turn = 0, i = get_global_id(0); turn < 200; ++turn, i += 64) {
          if (in[i] % 3 == 0) out[i] += 7;
          if (in[i] < 10) out[i] -= in[in[i] + (long)(in[i] / 10) * 0x1000000000];
        }
      })",
                         {.global = 64}, 200 * 64);
}

TEST_P(CudaVariants, ShortArraysAndTablesTakeAnyIndex) {
  const std::string source = R"(
      constant short table[2][4] = {{3, 1, 4, 1}, {5, 9, 2, 6}};
      kernel void k(global int* out, global const int* in, int n) {
        int best[6] = {0}, first = get_global_id(0) * 50;
        for (int i = 0; i < 50; ++i) {
          int value = in[first + i] * table[i & 1][in[first + i] & 3], at = 5;
          if (value <= best[at]) continue;
          for (; at > 0 && best[at - 1] < value; --at) best[at] = best[at - 1];
          best[at] = value;
          out[first + i] = best[value % 6];
        }
      })";
  expect_same_as_general(eager.context(selector), engine.context("cpu"), source, {.global = 64}, 64 * 50);
  EXPECT_EQ(compile(source).info(context).private_bytes, 0);
}

TEST_P(CudaVariants, ApproximateMathGivesTheSameBitsForKnownArguments) {
  const auto results = [&](const Context& where) {
    const Kernel kernel = where.compile(R"(kernel void k(global float* out, int n, int zero) {
        for (int i = 1; i <= n; ++i, out += 6) {
          out[0] = (get_global_id(0) + 1.7f) / i;
          out[1] = sqrt((float)i);
          out[2] = rsqrt((float)i);
          out[3] = exp(i * 0.37f);
          out[4] = native_log(i * 0.1f) * 1.1f + i * 0.3f;
          out[5] = i / zero;
        }
      })");
    const auto out = where.allocate<float>(std::size_t{6} * 24);
    where.default_queue().launch(kernel, {.global = 1}, out, 24, 0);
    return where.default_queue().read(out);
  };
  EXPECT_EQ(results(eager.context(selector)), results(context));
}

TEST_P(CudaVariants, ALoopGetsOneInTheBackgroundWhileAScalarChanges) {
  const Kernel add = compile(add_opencl);
  const auto x = context.upload(std::vector<int>(64));
  const auto lookups = [&] { return engine.cache_info().hits + engine.cache_info().misses; };
  const auto before = lookups();
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  int sum = 0;
  for (int turn = 0; std::chrono::steady_clock::now() < end; sum += turn++ % 100)
    queue.launch(add, {.global = 64}, x, turn % 100).wait();
  EXPECT_THAT(queue.read(x), Each(sum));
  // One step to PTX, and one from there.
  EXPECT_EQ(lookups() - before, 2);
}

TEST_P(CudaVariants, AGraphChecksThePromisesOfNewArguments) {
  const Context own = eager.context(selector);
  const Queue ordered = own.default_queue();
  const Kernel add = own.compile(add_opencl);
  const auto x = own.upload(std::vector<int>(4));
  const Graph graph = ordered.record([&](const Queue& recorder) {
    for (const int n : {1, 1}) recorder.launch(add, {.global = 4}, x, n);
  });
  for (const int n : {1, 20, 300}) {
    graph.set_argument(1, "n", n);
    ordered.replay(graph);
  }
  EXPECT_TRUE(graph.is_native());
  EXPECT_THAT(ordered.read(x), Each(324));
}

TEST_P(CudaVariants, BytesAndShortsWrapAsTheirTypesDo) {
  const std::string source = R"(kernel void k(global int* out, global const char* in, int n) {
      char c = in[get_global_id(0)];
      uchar u = c * 37;
      short s = u << 7;
      ushort w = 0;
      for (int i = 0; i < n; ++i) {
        u = min((uchar)(u + in[i]), (uchar)(c ^ 0x5a)) + (uchar)(u * 3) / 7;
        c = c < in[i] ? (char)(c - u) >> 1 : max((char)(c + 100), in[i]);
        s = (short)(s * c) % 1000 + abs_diff(c, in[i]);
        w += ((ushort)(w - s) >> (u & 7)) + abs_diff(u, (uchar)c);
      }
      out[get_global_id(0)] = c + 3 * u + 5 * s + 7 * w;
    })";
  const auto results = [&](const Context& where) {
    std::vector<std::int8_t> bytes(256);
    for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = static_cast<std::int8_t>(at * 167);
    const auto out = where.allocate<int>(bytes.size());
    where.default_queue().launch(where.compile(source), {.global = bytes.size()}, out, where.upload(bytes), 9);
    return where.default_queue().read(out);
  };
  const std::vector<int> expected = results(engine.context("cpu"));
  EXPECT_EQ(results(context), expected);
  EXPECT_EQ(results(eager.context(selector)), expected);
}

TEST_P(CudaVariants, ConstantBuffersAndUnalignedBytesLoad) {
  for (const Context& where : {context, eager.context(selector)}) {
    const Kernel kernel = where.compile(R"(kernel void k(global uchar* out, constant uchar* table, global uchar* in) {
        if (*in == 0) vstore16(vload16(0, in + 1) + table[3], 0, out);
      })");
    std::vector<std::uint8_t> bytes(17);
    std::iota(bytes.begin(), bytes.end(), 0);
    const auto out = where.allocate<std::uint8_t>(16);
    where.default_queue().launch(kernel, {.global = 1}, out, where.upload(bytes), where.upload(bytes));
    EXPECT_THAT(where.default_queue().read(out.view(14, 2)), ElementsAre(18, 19));
  }
}

}  // namespace
}  // namespace tenon::test
