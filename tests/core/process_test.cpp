// Living in somebody else's process: fork, signals, idleness, memory, and source as people save it.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "fake_backend.hpp"

// A sanitizer has an allocator of its own.
#if !TENON_TEST_SANITIZED
namespace {

thread_local std::size_t allocations = 0;

}  // namespace

// libtenon and the plugins resolve these to the program's.
void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace tenon::test {
namespace {

using Process = CoreTest;

constexpr const char* increment_source = "kernel void k(global int* x, int n) { x[get_global_id(0)] += n; }";

bool computes(const Engine& engine) {
  std::vector<int> x(1 << 20);
  engine.execute(engine.compile(increment_source), {.global = x.size()}, x, 7);
  return x.back() == 7;
}

TEST_F(Process, AChildForkedAfterFirstUseGetsAnErrorAndCanStartAnew) {
  std::optional<Engine> engine = layered();
  ASSERT_TRUE(computes(*engine));
  const pid_t child = fork();
  if (child == 0) {
    const bool is_refused = throws(ErrorKind::unavailable, {"fork()"}, [&] { computes(*engine); });
    engine.reset();
    const int status = is_refused && computes(layered()) ? 0 : 1;
    // The parent's engine cannot be freed here, which a leak check at exit would report.
    is_sanitized ? _exit(status) : std::exit(status);
  }
  int status = 1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(engine->compile("kernel void later() {}").name(), "later");
}

TEST_F(Process, GetsNoSignalHandlerAndNoWorkFromAnIdleEngine) {
  const auto handlers = [] {
    const std::string status = read_file("/proc/self/status");
    return std::stoull(status.substr(status.find("SigCgt:") + 7), nullptr, 16) & 0x7fffffff;
  };
  const auto before = handlers();
  const Engine engine = layered({{"backends.cpu.specialize", "never"}});
  ASSERT_TRUE(computes(engine));
  EXPECT_EQ(handlers(), before);

  std::this_thread::sleep_for(50ms);
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(100ms);
  EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 100);
}

#if !TENON_TEST_SANITIZED
TEST_F(Process, LaunchesAllocateNothingAndMemoryStaysFlat) {
  const Context context = layered({{"backends.cpu.specialize", "never"}}).context();
  const Queue queue = context.default_queue();
  const Kernel kernel = context.compile(increment_source);
  const auto x = context.upload(std::vector<int>(64));
  const Graph graph = queue.record([&](const Queue& recorder) { recorder.launch(kernel, {.global = 64}, x, 0); });
  const Arguments list{x, 1};
  queue.replay(graph).wait();
  const std::size_t before = allocations;
  for (int step = 0; step < 10'000; ++step) {
    queue.launch(kernel, {.global = 64}, x, step).wait();
    queue.launch(kernel, {.global = 64}, list).wait();
    queue.replay(graph).wait();
  }
  EXPECT_EQ(allocations, before);

  // Where nobody waits, a fence now and then bounds the queue's depth.
  for (int step = 0; step < 10'000; ++step) queue.launch(kernel, {.global = 64}, x, 0);
  const std::size_t settled = allocations;
  const std::size_t held = mallinfo2().uordblks;
  for (int step = 0; step < 1'000'000; ++step) queue.launch(kernel, {.global = 64}, list);
  EXPECT_EQ(allocations, settled);
  EXPECT_EQ(queue.read(x).back(), (10'001 * 5'000) + 1'000'000);
  EXPECT_LT(mallinfo2().uordblks, held + 16'384);
}
#endif

TEST_F(Process, LargeBuffersLeaveNoAdviceOnItsHeap) {
  const auto advised = [] {
    const std::string maps = read_file("/proc/self/smaps");
    int count = 0;
    for (std::size_t at = 0; (at = maps.find(" hg", at + 1)) != std::string::npos;) ++count;
    return count;
  };
  const Context context = layered().context();
  const int before = advised();
  // Once it has freed a large block, malloc takes those of that size from its heap.
  for (const std::size_t bytes : {16 << 20, 8 << 20, 5 << 20}) {
    const auto buffer = context.upload(std::vector<char>(bytes, 1));
    EXPECT_EQ(context.default_queue().read(buffer).back(), 1);
  }
  context.trim();
  EXPECT_EQ(advised(), before);
}

TEST_F(Process, KeepsItsSignalHandlerWhenTwoDriversStartAtOnce) {
  const auto own = +[](int) {};
  const auto before = std::signal(SIGUSR2, own);
  const Engine first = configured();
  const Engine second = configured();
  std::promise<void> second_is_opening;
  std::promise<void> first_is_open;
  std::future<void> other;
  fake.during_open = [&] {
    if (fake.opened == 2) return second_is_opening.set_value(), first_is_open.get_future().wait();
    std::signal(SIGUSR2, [](int) { _exit(1); });
    other = std::async(std::launch::async, [&] { (void)second.device("fake"); });
    second_is_opening.get_future().wait();
  };
  (void)first.device("fake");
  first_is_open.set_value();
  other.get();
  EXPECT_EQ(std::signal(SIGUSR2, before), own);
}

TEST_F(Process, QueuedWorkFinishesBeforeAnyStaticObjectIsDestroyed) {
  const auto run = [&] {
    static std::atomic<int> finished = 0;
    fake.during_launch = [] { std::this_thread::sleep_for(50ms), ++finished; };
    const Context context = configured().context();
    context.default_queue().launch(context.compile("k"), {.global = 1});
    std::atexit([] { _exit(finished); });
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(1), "");
}

TEST_F(Process, SourceReachesThePluginCleanOrIsRefusedByItsCause) {
  const Engine engine = configured();
  EXPECT_EQ(engine.compile(std::string("\xEF\xBB\xBFk\0", 5)).log(), "k");
  const std::pair<std::string, std::string> cases[] = {{std::string("\xFF\xFEk\0", 4), "UTF-16"},
                                                       {std::string("a\0b", 3), "NUL"},
                                                       {std::string((64 << 20) + 1, 'k'), "limit of 64 MiB"}};
  for (const auto& entry : cases)
    EXPECT_TRUE(throws(ErrorKind::invalid_argument, {entry.second}, [&] { (void)engine.compile(entry.first); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"big.h", "limit of 64 MiB"},
                     [&] { (void)engine.compile("k", {.headers = {{"big.h", cases[2].first}}}); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"limit of 64 MiB"}, [&] { (void)Source::from_file("/dev/zero"); }));
  (void)engine.compile("k", {.defines = {"A=1", "B", "A(x)=2"}});
  EXPECT_THAT(fake.source.defines, ElementsAre("A(x)=2", "B"));
  EXPECT_TRUE(
      throws(ErrorKind::invalid_argument, {"one line"}, [&] { (void)engine.compile("k", {.defines = {"A=\n"}}); }));
  EXPECT_EQ(engine.build("// __global__\nkernel void k() {}").language(), Language::opencl_c);
  EXPECT_TRUE(throws(ErrorKind::unsupported, {"CUDA C++"}, [&] { (void)engine.build({"k", "K.CU"}); }));
}

}  // namespace
}  // namespace tenon::test
