// What only the cpu backend can get wrong: it shares an address space and threads with the application.
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <climits>
#include <cmath>
#include <fstream>
#include <limits>
#include <numeric>
#include <thread>

#include "machine.hpp"
#include "mapped_kernels.hpp"
#include "support/support.hpp"

namespace tenon::test {
namespace {

using testing::Each;
using testing::ElementsAre;

/// The parameter is when to specialize.
class Cpu : public testing::TestWithParam<const char*> {
 protected:
  Context context = Engine(isolated_options({{"backends.cpu.specialize", GetParam()}})).context("cpu");
  Queue queue = context.default_queue();
};
INSTANTIATE_TEST_SUITE_P(, Cpu, testing::Values("never", "always"));

/// A page between two that cannot be touched.
class GuardedPage {
 public:
  GuardedPage() { mprotect(floats().data(), size_, PROT_READ | PROT_WRITE); }
  GuardedPage(const GuardedPage&) = delete;
  GuardedPage& operator=(const GuardedPage&) = delete;
  ~GuardedPage() { munmap(pages_, 3 * size_); }

  [[nodiscard]] std::span<float> floats() const { return {static_cast<float*>(pages_) + (size_ / 4), size_ / 4}; }

 private:
  std::size_t size_ = getpagesize();
  void* pages_ = mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

TEST_P(Cpu, EveryWorkItemGetsASpinLock) {
  const std::array sources{Source(R"(__kernel void k(__global int* lock, __global volatile int* count) {
        int own = get_global_id(0) % 2;
        while (atomic_xchg(lock + own, 1)) {}
        if (get_global_id(0) % 4 < 2) count[own] += 1;
        atomic_xchg(lock + own, 0);
      })"),
                           Source(R"(__global__ void k(int* lock, volatile int* count) {
        while (atomicCAS(lock, 0, 1) != 0) {}
        count[threadIdx.x % 2] += threadIdx.x % 4 / 2;
        atomicExch(lock, 0);
      })",
                                  "k.cu")};
  for (const Source& source : sources) {
    const auto count = context.upload(std::vector{0, 0});
    queue.launch(context.compile(source), {.global = 512, .local = 64}, context.upload(std::vector{0, 0}), count);
    EXPECT_THAT(queue.read(count), Each(128)) << source.name;
  }
}

TEST_P(Cpu, AGroupMayWaitForTheOneBeforeIt) {
  const Kernel kernel = context.compile(R"(__kernel void k(__global volatile int* chain) {
    int group = get_group_id(0), before = 0;
    if (get_local_id(0) == 0) {
      while ((before = chain[group]) == 0) {}
      chain[group + 1] = before + 1;
    }
  })");
  std::vector<int> start(1001);
  start[0] = 1;
  const auto chain = context.upload(start);
  queue.launch(kernel, {.global = 32'000, .local = 32}, chain);
  EXPECT_EQ(queue.read(chain).back(), 1001);
}

TEST_P(Cpu, AtomicsOnOneBufferAllArrive) {
  const Kernel kernel = context.compile(
      R"(__kernel void k(__global int* sums, __global int* least, __global uint* next, __global int* taken) {
    int i = get_global_id(0);
    atomic_sub(sums + i % 5000, 2);
    atomic_inc(sums + i % 5000);
    atomic_min(least, 7 - i);
    if (i % 2 == 0) taken[atomic_inc(next)] += 1;
  })");
  const auto sums = context.upload(std::vector(5000, 100));
  const auto least = context.upload(std::vector{0});
  const auto taken = context.upload(std::vector(100'000, 0));
  queue.launch(kernel, {.global = 200'000}, sums, least, context.upload(std::vector{0U}), taken);
  EXPECT_THAT(queue.read(sums), Each(60));
  EXPECT_THAT(queue.read(least), ElementsAre(8 - 200'000));
  EXPECT_THAT(queue.read(taken), Each(1));
}

TEST_P(Cpu, AtomicsOnLargeBuffersAllArriveInEachLaunch) {
  const Kernel kernel = context.compile(R"(__kernel void k(__global int* sums, __global int* most, uint bins) {
    uint i = get_global_id(0);
    atomic_add(sums + i % bins, 3);
    atomic_max(most + i % bins, (int)(i / bins) - 100);
  })");
  // Threads copy all of the first two sizes, the second only after a while, and just the start of the third.
  for (const unsigned bins : {1'001U, 50'001U, 1'200'001U}) {
    const int rounds = static_cast<int>(4'000'000 / bins);
    const auto sums = context.upload(std::vector(bins, 7));
    const auto most = context.upload(std::vector(bins, -200));
    for (const int launches : {1, 2}) {
      queue.launch(kernel, {.global = std::size_t{bins} * rounds}, sums, most, bins);
      EXPECT_THAT(queue.read(sums), Each(7 + (3 * rounds * launches))) << bins;
      EXPECT_THAT(queue.read(most), Each(rounds - 101)) << bins;
    }
  }
}

TEST_P(Cpu, RunningExtremesPassOverNaNs) {
  const Kernel kernel = context.compile(R"(__kernel void k(__global float4* out, __global const float* in, int n) {
    float4 found = (float4)(-INFINITY, 9, NAN, in[0]);
    for (int i = 0; i < n; ++i) {
      float x = in[i] * (get_global_id(0) + 1);
      found = (float4)(fmax(found.x, x), fmin(x, found.y), fmax(found.z, x), fmin(found.w, x));
    }
    out[get_global_id(0)] = found / (get_global_id(0) + 1);
  })");
  const std::vector in{NAN, 2.0F, NAN, -4.0F, 8.0F, NAN};
  const auto out = context.allocate<std::array<float, 4>>(64);
  queue.launch(kernel, {.global = 64}, out, context.upload(in), 6);
  EXPECT_THAT(queue.read(out), Each(ElementsAre(8, -4, 8, -4)));
}

TEST_P(Cpu, LoopsAroundAnExchangeSeeEachValueOnce) {
  const Kernel kernel = context.compile(R"(
    float add(volatile __global float* p, float x) {
      union { uint bits; float real; } seen, expected, next;
      seen.real = *p;
      do {
        expected = seen;
        next.real = x + expected.real;
        seen.bits = atomic_cmpxchg((volatile __global uint*)p, expected.bits, next.bits);
      } while (seen.bits != expected.bits);
      return seen.real;
    }
    __kernel void k(__global float* sums, __global int* seen, __global int* owners, __global int* records) {
      int i = get_global_id(0);
      uint old;
      seen[(int)add(sums, 1)] += 1;
      do old = as_uint(((volatile __global float*)sums)[1 + i % 3]);
      while (atomic_cmpxchg((__global uint*)sums + 1 + i % 3, old, as_uint(as_float(old) - 2)) != old);
      if (atomic_cmpxchg(owners + i % 100, 0, i + 1) == 0) atomic_inc(records);
      if (atomic_or(records + 1, 1 << i % 30) >> i % 30 & 1) atomic_inc(records + 2);
      if (atomic_max(records + 3, i) > 29999) records[4] = 1;
    })");
  const auto sums = context.upload(std::vector(4, 0.0F));
  const auto seen = context.upload(std::vector(30'000, 0));
  const auto records = context.upload(std::vector(5, 0));
  queue.launch(kernel, {.global = 30'000}, sums, seen, context.upload(std::vector(100, 0)), records);
  EXPECT_THAT(queue.read(sums), ElementsAre(30'000, -20'000, -20'000, -20'000));
  EXPECT_THAT(queue.read(seen), Each(1));
  EXPECT_THAT(queue.read(records), ElementsAre(100, (1 << 30) - 1, 30'000 - 30, 29'999, 0));
}

TEST_P(Cpu, DividesExactlyByASharedDivisor) {
  const Kernel kernel = context.compile(R"(__kernel void k(__global int* wrong, __global const uint* divisors) {
    uint i = get_global_id(0), d = divisors[get_group_id(1)], own = divisors[get_group_id(1) + (i > 999999)];
    uint x = (~0u / d - i / 3) * d + i % 3 - 1;
    if (x / d != x / own || (int)x / (int)d != (int)x / (int)own) *wrong = d;
    if ((ushort)d != 0 && (ushort)x / (ushort)d != (ushort)x / (ushort)own) *wrong = d;
  })");
  std::vector<std::uint32_t> divisors{1, 49, 65535, 65537, 0x7fffffff, 0x80000000, 0xfffffff9, 0xfffffffe};
  for (std::uint32_t divisor = 3; divisor < 2'000'000'000; divisor += 1 + (divisor / 20)) divisors.push_back(divisor);
  const auto wrong = context.upload(std::vector{0});
  queue.launch(kernel, {.global = {3072, divisors.size()}, .local = {64, 1}}, wrong, context.upload(divisors));
  EXPECT_THAT(queue.read(wrong), ElementsAre(0));
}

TEST_P(Cpu, MaskedLanesTouchNoMemory) {
  const GuardedPage page;
  const Kernel kernel = context.compile(R"(__kernel void k(__global float* head, __global float* tail, uint n) {
    uint i = get_global_id(0), row = get_global_id(1);
    if (row == 0 && i > 0 && i <= n) head[i - 1] += 1;
    if (row == 0 && i < n) tail[i] += tail[n - 1 - i] * 0 + 1;
    if (row == 1 && i * 3 + 2 < n) head[n + i] = tail[i * 3 + 2] * 0;
    if (row < 2 && i == 0) head[2 * n + row] = head[row * 300] * 0;
  })");
  const auto head = page.floats().first(700);
  const auto tail = page.floats().last(21);
  queue.launch(kernel, {.global = {128, 16}}, context.import_buffer<float>(head.data(), head.size()),
               context.import_buffer<float>(tail.data(), tail.size()), 21);
  queue.finish();
  EXPECT_THAT(std::vector(head.begin(), head.begin() + 21), Each(1.0F));
  EXPECT_THAT(std::vector(tail.begin(), tail.end()), Each(1.0F));
}

TEST_P(Cpu, BytesAtTheEdgesOfAPageAreReadAlone) {
  const GuardedPage page;
  const std::span bytes(reinterpret_cast<std::uint8_t*>(page.floats().data()), page.floats().size_bytes());
  bytes.front() = 1;
  bytes.back() = 2;
  const Kernel kernel = context.compile(
      R"(__kernel void k(__global int* out, __global const uchar* in, __global const int* places, int n) {
    int i = get_global_id(0);
    if (i % 1024 >= 3 && i < n) out[i] = in[i - 3] + in[places[i]];
    if (i >= n && i - 3 < n) out[i] = in[i - 3];
  })");
  const auto count = static_cast<int>(bytes.size());
  const auto out = context.upload(std::vector(count + 256, 0));
  queue.launch(kernel, {.global = out.size()}, out, context.import_buffer<std::uint8_t>(bytes.data(), bytes.size()),
               context.upload(std::vector(count, count - 1)), count);
  EXPECT_THAT(queue.read(out.view(2, 3)), ElementsAre(0, 3, 2));
  EXPECT_THAT(queue.read(out.view(count + 1, 3)), ElementsAre(0, 2, 0));
}

TEST_P(Cpu, DivisionNeverTraps) {
  const Kernel kernel =
      context.compile(R"(__kernel void k(__global long* out, __global const int* a, __global const int* b, int zero) {
    int i = get_global_id(0);
    long wide = (long)a[i] << 32;
    out[i] = a[i] / b[i] + a[i] % b[i] + wide / b[i] + (uint)a[i] % (uint)b[i];
    out[4 + i] = i / zero + 7 / zero;
  })");
  const auto out = context.allocate<std::int64_t>(8);
  queue.launch(kernel, {.global = 3}, out, context.upload(std::vector{1, INT_MIN, 9}),
               context.upload(std::vector{0, -1, 2}), 0);
  EXPECT_EQ(queue.read(out)[2], 4 + 1 + (9LL << 31) + 1);
}

TEST_P(Cpu, NeitherInheritsNorChangesTheRoundingMode) {
  const Kernel kernel = context.compile("__kernel void k(__global float* x) { x[0] += x[1]; x[2] *= 0.5f; }");
  constexpr float smallest_normal = std::numeric_limits<float>::min();
  const auto x = context.upload(std::vector{1.0F, 1e-10F, smallest_normal});
  std::fesetround(FE_UPWARD);
  queue.launch(kernel, {.global = 1}, x).wait();
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_THAT(queue.read(x), ElementsAre(1.0F, 1e-10F, smallest_normal / 2));
}

TEST_P(Cpu, SeesWhenBuffersStartToOverlap) {
  const Kernel kernel = context.compile(R"(__kernel void k(__global int* a, __global int* b) {
    int i = get_global_id(0);
    a[i] = 1; b[i] = 2; a[i] += 10;
  })");
  const auto a = context.allocate<int>(64);
  queue.launch(kernel, {.global = 64}, a, context.allocate<int>(64));
  EXPECT_THAT(queue.read(a), Each(11));
  queue.launch(kernel, {.global = 64}, a, a);
  EXPECT_THAT(queue.read(a), Each(12));
}

TEST_P(Cpu, FollowsArgumentsAndSizesThatChange) {
  const Kernel kernel = context.compile(R"(__kernel void k(__global int* out, int n) {
    out[get_global_id(0)] = n * 10000 + get_global_size(0) * 100 + get_local_size(0);
  })");
  const auto out = context.allocate<int>(100);
  for (int step = 1; step <= 12; ++step) {
    queue.launch(kernel, {.global = 2 * step, .local = step, .offset = step % 2}, out, step / 3);
    EXPECT_THAT(queue.read(out.view(step % 2, 2UL * step)), Each((step / 3 * 10000) + (step * 201)));
  }
}

TEST_P(Cpu, ReachesPastFourGigabytes) {
  // Only the pages at either end are ever touched.
  constexpr std::size_t size = (1ULL << 32) + 64;
  const auto bytes = context.allocate<std::uint8_t>(size);
  queue.fill(bytes.view(0, 64), 0);
  const Kernel kernel = context.compile(R"(__kernel void k(__global uchar* bytes) {
    size_t i = get_global_id(0);
    bytes[i] = 1 + (i >> 32);
    if (i >> 32) bytes[(uint)i + 32] = 7;
    if (i & 1) bytes[(uint)i] += 10;
  })");
  queue.launch(kernel, {.global = 16, .offset = (1ULL << 32) - 4}, bytes);
  EXPECT_THAT(queue.read(bytes.view((1ULL << 32) - 4, 6)), ElementsAre(1, 11, 1, 11, 2, 2));
  EXPECT_THAT(queue.read(bytes.view(0, 4)), ElementsAre(0, 10, 0, 10));
  EXPECT_THAT(queue.read(bytes.view(32, 12)), Each(7));
}

TEST_P(Cpu, RunsMoreThanTwoToTheThirtyTwoWorkItems) {
  const Kernel kernel = context.compile(R"(__kernel void k(__global ulong* out) {
    if (get_global_id(0) == get_global_size(0) - 1) *out = get_global_id(0);
  })");
  const auto out = context.allocate<std::uint64_t>(1);
  queue.launch(kernel, {.global = (1ULL << 32) + 3}, out);
  EXPECT_THAT(queue.read(out), ElementsAre((1ULL << 32) + 2));
}

TEST_P(Cpu, ThreadsThatHaveReturnedCountAsArrived) {
  const Kernel kernel = context.compile(R"(__global__ void mirror(int* out, int n) {
    __shared__ int ids[256];
    if (threadIdx.x >= n) return;
    ids[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = ids[n - 1 - threadIdx.x] + threadIdx.x;
  })");
  const auto out = context.upload(std::vector<int>(100));
  queue.launch(kernel, {.global = 256, .local = 256}, out, out.size());
  EXPECT_THAT(queue.read(out), Each(99));
}

TEST_P(Cpu, RefusesAGroupThatCannotFit) {
  const Kernel kernel = context.compile(R"(__kernel void big(__global int* out, int n) {
    int own[1 << 20];
    for (int i = 0; i < n; ++i) own[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = own[n - 1];
  })");
  const auto out = context.allocate<int>(1024);
  EXPECT_TRUE(throws(ErrorKind::out_of_memory, {"big", "private", "smaller local size"},
                     [&] { queue.launch(kernel, {.global = 1024, .local = 1024}, out, 1000); }));
  queue.launch(kernel, {.global = 8, .local = 4}, out, 1000);
  EXPECT_THAT(queue.read(out.view(0, 8)), Each(999));
}

TEST_P(Cpu, RunsEachKernelsOwnCodeAndUnloadsIt) {
  std::vector<Kernel> kernels(5);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    kernels[i] = context.compile("__kernel void k(__global int* out) { *out = " + std::to_string(i) + "; }");
  }
  const auto out = context.allocate<int>(1);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    queue.launch(kernels[i], {.global = 1}, out);
    EXPECT_THAT(queue.read(out), ElementsAre(i));
  }
  EXPECT_GT(mapped_kernels(), 0);
  kernels.clear();
  queue.finish();
  EXPECT_EQ(mapped_kernels(), 0);
}

TEST(CpuVariants, ArriveInTheBackgroundAndChangeNoBit) {
  const Context context = Engine(isolated_options()).context("cpu");
  const Queue queue = context.default_queue();
  const Kernel kernel = context.compile(R"(__kernel void k(__global float* out, int n) {
    float x = get_global_id(0) * 0.001f, sum = 0;
    for (int i = 1; i <= n; ++i) sum += x * exp(1.0f / i) + sin((float)n) / n;
    out[get_global_id(0)] = sum;
  })");
  const auto out = context.allocate<float>(1 << 16);
  const auto run = [&] {
    queue.launch(kernel, {.global = out.size()}, out, 9);
    return queue.read(out);
  };
  const std::size_t general = mapped_kernels();
  const std::vector<float> first = run();
  while (mapped_kernels() == general) ASSERT_EQ(run(), first);
  for (int again = 0; again < 10; ++again) ASSERT_EQ(run(), first);
}

TEST(CpuThreads, FollowTheTightestQuota) {
  const TemporaryDirectory root;
  const auto version_2 = root.write("v2", "0::/pod/box\n");
  EXPECT_EQ(cpu::core_quota(version_2, root.path()), std::nullopt);
  root.write("pod/box/cpu.max", "max 100000\n");
  root.write("pod/cpu.max", "250000 100000\n");
  root.write("cpu.max", "800000 100000\n");
  EXPECT_EQ(cpu::core_quota(version_2, root.path()), 3);

  root.write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  root.write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu::core_quota(root.write("v1", "3:cpuset:/x\n2:cpu,cpuacct:/x\n"), root.path()), 1);
}

TEST(CpuThreads, FollowTheAffinityMask) {
  std::jthread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(Engine(isolated_options()).device("cpu").info().compute_units, 1);
  }).join();
}

TEST(CpuSettings, NameAWrongValue) {
  const auto compile_with = [](const SettingOverride& setting) {
    return [=] { (void)Engine(isolated_options({setting})).context("cpu").compile("__kernel void k() {}"); };
  };
  EXPECT_TRUE(throws(ErrorKind::configuration, {"'z80'"}, compile_with({"backends.cpu.processor", "z80"})));
  EXPECT_THAT(compile_with({"backends.cpu.specialize", "often"}),
              testing::ThrowsMessage<Error>(testing::HasSubstr("'often'")));
}

}  // namespace
}  // namespace tenon::test
