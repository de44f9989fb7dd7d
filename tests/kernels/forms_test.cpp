// The forms of specialized host code: each gives the bits of unvectorized code, and the quickest wins.
#include <gmock/gmock.h>

#include <random>

#include "mapped_kernels.hpp"
#include "score.hpp"
#include "support/support.hpp"

namespace tenon::test {
namespace {

using testing::Each;
using testing::ElementsAre;

/// The kernel takes (uint* data, const uint* in), and then `more`. Both buffers start with the same random numbers, and
/// `data` starts off a cache line.
template <class... More>
void expect_forms_to_agree(int forms, const Source& source, const LaunchOptions& launch, std::size_t words,
                           const More&... more) {
  std::vector<std::uint32_t> numbers(words + 1);
  std::ranges::generate(numbers, std::mt19937(1));
  const auto run_with = [&](std::vector<SettingOverride> settings, std::size_t start) {
    const Context context = Engine(isolated_options(std::move(settings))).context("cpu");
    const auto data = context.upload(numbers);
    context.default_queue().launch(context.compile(source), launch, data.view(start, words), context.upload(numbers),
                                   more...);
    return context.default_queue().read(data);
  };
  for (const std::size_t start : {0, 1}) {
    const auto expected = run_with({{"backends.cpu.vectorize", "false"}}, start);
    ASSERT_TRUE(expected != numbers);
    for (int form = 0; form < forms; ++form) {
      EXPECT_TRUE(run_with({{"backends.cpu.specialize", "always"}, {"backends.cpu.form", std::to_string(form)}},
                           start) == expected)
          << source.name << " in form " << form << " at " << start;
    }
  }
}

// Rows of 37 groups leave bundles with spare lanes.
TEST(CpuForms, BundleGroupsThatUpdateABufferInPlace) {
  const std::string body = R"(
    for (int row = 0; row < 8; ++row) a[row * 9 + me] = data[group * 64 + row * 8 + me];
    extra[me] = in[group];
    for (uint k = 0; k < 4 + in[group] % 4; ++k) {
      SYNC;
      own[k % 2] += extra[(me + k) % 8];
      if (me > k) for (uint column = k + 1; column <= me; ++column) a[me * 9 + column] -= a[me * 9 + k] * a[column * 9 + k];
    }
    SYNC;
    for (int row = 0; row < 8; ++row) data[group * 64 + row * 8 + me] += a[me * 9 + row] + own[in[me] % 2];
  })";
  const LaunchOptions launch{.global = {37 * 8, 9}, .local = {8, 1}};
  expect_forms_to_agree(2,
                        Source(R"(#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
    __kernel void k(__global uint* data, __global const uint* in, __local uint* extra) {
      __local uint a[72];
      uint me = get_global_id(0) % 8, group = get_group_id(1) * 37 + get_group_id(0), own[2] = {0, 0};)" +
                               body),
                        launch, 37UL * 9 * 64, local_memory<std::uint32_t>(8));
  expect_forms_to_agree(2,
                        Source(R"(#define SYNC __syncthreads()
    typedef unsigned uint;
    __global__ void k(uint* data, const uint* in) {
      __shared__ uint a[72], extra[8];
      uint me = threadIdx.x, group = blockIdx.y * 37 + blockIdx.x, own[2] = {0, 0};)" +
                                   body,
                               "k.cu"),
                        launch, 37UL * 9 * 64);
}

TEST(CpuForms, RepackALoopWithManyExitsBetweenBarriers) {
  expect_forms_to_agree(3, R"(__kernel void k(__global uint* data, __global const uint* in) {
    __local uint seen[60];
    uint me = get_local_id(1) * 20 + get_local_id(0), i = get_global_id(1) * 100 + get_global_id(0), stack[4] = {0};
    for (uint round = 0; round < in[0] % 2 + 2; ++round) {
      double sum = i;
      uchar steps = 0;
      __global const uint* next = in + (i + round) % 100;
      if (i % 7 != 0) {
        for (;; ++steps) {
          stack[*next % 4] += steps;
          if (*next % 11 == 0) { data[i] += 5; break; }
          sum = sum * 1.5 + *next % 8;
          if (steps == i % 40) { sum = -sum; break; }
          next = in + (*next + steps) % 600;
        }
      }
      seen[me] = (uint)as_ulong(sum) + (uint)(as_ulong(sum) >> 32) + steps + *next;
      barrier(CLK_LOCAL_MEM_FENCE);
      data[i] += seen[59 - me] + stack[round];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  })",
                        {.global = {100, 6}, .local = {20, 3}}, 600);
}

TEST(CpuForms, StreamALargeOutput) {
  expect_forms_to_agree(2, R"(__kernel void k(__global uint* data, __global const uint* in) {
    size_t i = get_global_id(0);
    data[i] = in[i] + i;
  })",
                        {.global = 4'200'001}, 4'200'001);
}

TEST(CpuForms, MergeOnlyStoresThatNothingReadsMeanwhile) {
  expect_forms_to_agree(1, R"(__kernel void k(__global uint* data, __global const uint* in) {
    uint i = get_global_id(0), pick = in[i];
    __global uint* own = data + 4 * i;
    if (pick % 8 == 0) return;
    if (pick & 16) { own[0] = 1; own[1] = 2; own[2] = own[pick >> 30] + 3; }
    else if (pick & 32) { own[1] = 4; own[0] = pick; own[3] = 5; own[2] = 6; }
    else { own[3] = 7; own[pick >> 30] = 8; }
  })",
                        {.global = 1000}, 4000);
}

TEST(CpuForms, MergeNoStoresInACycleWithTwoEntries) {
  expect_forms_to_agree(1, R"(__kernel void k(__global uint* data, __global const uint* in) {
    uint i = get_global_id(0), at = 4 * i, pick = in[i];
    if (pick & 64) goto second;
  first:
    ++at;
  second:
    if (pick >> at % 4 & 1) { data[at] = 1; if (at % 4 < 3) goto first; }
    else data[at] = pick / 3;
  })",
                        {.global = 1000}, 4000);
}

TEST(CpuForms, KeepEachKindOfBorderOutOfTheInterior) {
  expect_forms_to_agree(3, R"(__kernel void k(__global uint* data, __global const uint* in) {
    int x = get_global_id(0), y = get_global_id(1), w = 601, h = 70;
    if (x >= w) return;
    uint sum = x == 9 || y == h - 3 ? 5 : in[y * w + (x + 7) % w] + in[(y + h - 2) % h * w + x];
    for (int k = -3; k <= 3; ++k) {
      sum = sum * 3 + in[clamp(y + k, 0, h - 1) * w + clamp(x - 11 * k, 0, w - 1)];
      if (x + k >= 0 && (uint)(x + k) < w && get_global_id(1) - k < h) sum ^= in[(y - k) * w + x + k];
    }
    data[y * w + x] = sum;
  })",
                        {.global = {608, 70}}, 601UL * 70);
}

TEST(CpuForms, TransposeElementsOfEachSizeInBothDirections) {
  for (const std::string type : {"uchar", "ushort", "uint", "uint2"}) {
    expect_forms_to_agree(1,
                          Source("#define T " + type + R"(
      __kernel void k(__global uint* data, __global const uint* in) {
        int x = get_global_id(0), y = get_global_id(1);
        __global const T* from = (__global const T*)in;
        __global T* to = (__global T*)((__global uchar*)data + (size_t)data % 8);
        to[y * 72 + x] = from[x * 40 + 39 - y] + from[2880 + y * 72 + x];
        to[2880 + x * 40 + y] = from[y * 72 + x] + from[(in[y] % 4 + x) * 40 + y];
      })",
                                 type + ".cl"),
                          {.global = {72, 40}}, (2880UL * 4) + 1);
  }
}

TEST(CpuForms, InsertIntoPrivateArrays) {
  expect_forms_to_agree(3, R"(__kernel void k(__global uint* data, __global const uint* in) {
    uint i = get_global_id(0), best[4] = {0}, all[24];
    for (int n = 0; n < 24; ++n) {
      uint value = in[i * 28 + n];
      int j = n - 1, k = 3;
      for (; j >= 0 && all[j] > value; --j) all[j + 1] = all[j];
      all[j + 1] = value;
      if (value <= best[3]) continue;
      for (; k > 0 && best[k - 1] < value; --k) best[k] = best[k - 1];
      best[k] = value;
    }
    for (int n = 0; n < 28; ++n) data[i * 28 + n] = n < 24 ? all[n] : best[n - 24];
  })",
                        {.global = 333}, 333UL * 28);
}

TEST(CpuForms, IndexShortPrivateArraysByData) {
  expect_forms_to_agree(3, R"(__kernel void k(__global uint* data, __global const uint* in) {
    uint i = get_global_id(0), counts[4] = {0}, table[5][3] = {{1}, {2, 3}};
    for (int n = 0; n < 19; ++n) {
      uint value = in[i * 19 + n];
      ++counts[value >> 30];
      if (value & 1) table[value % 5][1] += counts[value >> 7 & 3];
      table[value % 3 + 1][2] ^= value;
    }
    for (int n = 0; n < 19; ++n) data[i * 19 + n] = n < 4 ? counts[n] : table[(n - 4) / 3][(n - 4) % 3];
  })",
                        {.global = 333}, 333UL * 19);
}

TEST(CpuForms, CarryMasksAndClampedNeighboursPastBarriers) {
  expect_forms_to_agree(4, R"(__kernel void k(__global uint* data, __global const uint* in) {
    __local uint row[96];
    int i = get_local_id(0), low = in[get_group_id(0)] % 20, high = 95 - in[get_group_id(0)] % 23;
    row[i] = data[get_global_id(0)];
    bool flips = false;
    for (int step = 0; step < 5; ++step) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint sum;
      bool moves = row[i] % 3 != 0;
      if (moves) sum = row[max(i - 1, low)] + 3 * row[min(i + step, high)] + 5 * row[(i + 7) % 96];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (moves) row[i] = sum, flips = !flips;
    }
    data[get_global_id(0)] = row[i] + flips;
  })",
                        {.global = 96 * 37, .local = 96}, 96UL * 37);
}

TEST(CpuForms, KeepEachLanesResultsOfLoopsOfUnequalLength) {
  const Source source = R"(__kernel void k(__global uint* data, __global const uint* in) {
    uint i = get_global_id(1) * 75 + get_global_id(0), sum = in[i], power = 1, rounds = 0;
    do {
      if (sum % 7 == 0) continue;
      for (uint n = 0; n < 3 + in[i] % 11; ++n) sum += power *= in[get_global_id(0)] | 1;
    } while (++rounds < in[get_global_id(1)] % 4 + (sum & 1));
    data[i] = sum + 3 * power + rounds;
  })";
  expect_forms_to_agree(6, source, {.global = {75, 20}}, 75UL * 20);
}

TEST(CpuForms, ShareOutEachGroupOnceWhileTheyCompete) {
  const Context context = Engine(isolated_options({{"backends.cpu.specialize", "always"}})).context("cpu");
  const Queue queue = context.default_queue();
  const Kernel kernel = context.compile(R"(__kernel void k(__global int* visits) {
    uint n = get_global_id(0) + 1;
    while (n != 1) n = n % 2 == 0 ? n / 2 : n + 1;
    visits[get_global_id(0)] += n;
  })");
  const auto visits = context.upload(std::vector(100'003, 0));
  // A third form comes only once the first two have been compared.
  int launches = 0;
  for (const std::size_t general = mapped_kernels(); mapped_kernels() < general + 3; ++launches) {
    queue.launch(kernel, {.global = visits.size()}, visits).wait();
  }
  EXPECT_THAT(queue.read(visits), Each(launches));
}

// All that follows the rotation keeps its amounts from being known before code generation.
TEST(CpuForms, RotateAConstantByZero) {
  for (const char* form : {"0", "1", "2", "3", "4"}) {
    const Context context =
        Engine(isolated_options({{"backends.cpu.specialize", "always"}, {"backends.cpu.form", form}})).context("cpu");
    const Kernel kernel = context.compile(R"(__kernel void k(__global uint* out, __global const uint* in) {
      uint x = get_global_id(0), me = get_global_id(1) * 32 + x, last = 0;
      ulong share = (in[me] + 1600UL) / rotate(16u, x);
      if (in[x < 1 ? x : 2] != 0) { out[me] += in[x & 4]; return; }
      for (uint n = x; n < 90; n += 32) last = x + n;
      out[me] = share;
      out[512 + me] = last + as_uint((float)x);
    })");
    const auto out = context.allocate<std::uint32_t>(1024);
    context.default_queue().launch(kernel, {.global = {32, 16}}, out, context.upload(std::vector(512, 0U)));
    EXPECT_THAT(context.default_queue().read(out.view(0, 2)), ElementsAre(100, 50)) << form;
  }
}

TEST(CpuForms, WinByTimePerGroupOnceThatIsClear) {
  using cpu::Score;
  const auto winner_after = [](int runs, int challengers_microseconds) {
    Score score;
    for (int run = 0; run < runs; ++run) {
      score.add(Score::leader, 1, std::chrono::microseconds(500));
      score.add(Score::challenger, 2, std::chrono::microseconds(challengers_microseconds));
    }
    return score.winner();
  };
  EXPECT_EQ(winner_after(3, 200), std::nullopt);
  EXPECT_EQ(winner_after(10, 200), Score::challenger);
  EXPECT_EQ(winner_after(10, 2000), Score::leader);
  EXPECT_EQ(winner_after(10, 900), std::nullopt);
  EXPECT_EQ(winner_after(40, 900), Score::challenger);
  EXPECT_EQ(winner_after(40, 980), Score::leader);
}

}  // namespace
}  // namespace tenon::test
