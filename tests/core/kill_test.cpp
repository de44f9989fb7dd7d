// The compiler worker and cache writers are killed at seeded random moments. TENON_TEST_KILLS says how often.
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "fake_backend.hpp"
#include "support/process.hpp"

namespace tenon::test {
namespace {

class Killing : public CoreTest {
 protected:
  void sleep_up_to(std::chrono::nanoseconds longest) {
    std::this_thread::sleep_for(longest * (random() % 1000) / 1000);
  }

  [[nodiscard]] int leftovers() const {
    int count = 0;
    for (const auto& file : fs::directory_iterator(home.path() / ".cache/tenon"))
      count += file.path().extension() == ".lock" || file.path().extension() == ".part" ? 1 : 0;
    return count;
  }

  const char* const asked = std::getenv("TENON_TEST_KILLS");
  const int kills = asked == nullptr ? 24 : std::stoi(asked);
  std::mt19937 random{1};
};

/// Through a descriptor, which cannot come to mean another process if the engine collects the child meanwhile.
void kill_own_children() {
  for (const pid_t child : child_processes()) {
    const auto handle = static_cast<int>(syscall(SYS_pidfd_open, child, 0));
    siginfo_t ignored{};
    if (handle >= 0 && waitid(P_PIDFD, handle, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0)
      syscall(SYS_pidfd_send_signal, handle, SIGKILL, nullptr, 0);
    if (handle >= 0) close(handle);
  }
}

TEST_F(Killing, TheWorkerIsAClearErrorAndTheNextCompileWorks) {
  const std::size_t descriptors = footprint().descriptors;
  std::optional<Engine> engine = layered({{"backends.cpu.specialize", "never"}});
  const auto compile_and_run = [&](int value) {
    std::vector<int> x{0};
    const CompileOptions options{.defines = {"VALUE=" + std::to_string(value)}};
    engine->execute(engine->compile("kernel void k(global int* x) { *x = VALUE; }", options), {.global = 1}, x);
    EXPECT_THAT(x, ElementsAre(value));
  };
  const auto start = std::chrono::steady_clock::now();
  compile_and_run(-1);
  auto usual = std::chrono::steady_clock::now() - start;

  int errors = 0;
  for (int round = 0; round < kills; ++round) {
    // A worker that had been idle is replaced without a word, so most rounds start with none.
    if (round % 4 != 0) kill_own_children();
    auto compiling = std::async(std::launch::async, compile_and_run, round);
    sleep_up_to(usual);
    kill_own_children();
    try {
      compiling.get();
    } catch (const CompilationError& error) {
      EXPECT_THAT(error.what(), HasSubstr("the compiler worker was ended by signal 9"));
      ++errors;
    }
    const auto again = std::chrono::steady_clock::now();
    compile_and_run(kills + round);
    usual = std::chrono::steady_clock::now() - again;
    ASSERT_EQ(child_processes().size(), 1);
  }
  std::cout << errors << " of " << kills << " compiles failed\n";
  EXPECT_GT(errors, 0);
  EXPECT_EQ(leftovers(), 0);
  engine.reset();
  EXPECT_THAT(child_processes(), testing::IsEmpty());
  EXPECT_EQ(footprint().descriptors, descriptors);
}

TEST_F(Killing, AWorkerThatEndsWhileIdleIsCollectedUnasked) {
  const Engine engine = layered();
  (void)engine.context();
  std::thread([] {}).join();  // ThreadSanitizer starts a thread of its own with the first.
  const Footprint before = footprint();
  (void)engine.compile("kernel void k() {}");
  ASSERT_EQ(child_processes().size(), 1);
  kill_own_children();
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  const auto is_tidy = [&] { return child_processes().empty() && footprint().threads <= before.threads; };
  while (!is_tidy() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(10ms);
  EXPECT_THAT(child_processes(), testing::IsEmpty());
  EXPECT_LE(footprint().threads, before.threads);
  EXPECT_EQ(footprint().descriptors, before.descriptors);
}

TEST_F(Killing, ACacheWriterLeavesNothingThatMisleadsOrHoldsUp) {
  // They push each other out of the cache, so a writer never rests.
  const auto build_all = [](const Engine& engine) {
    for (char letter = 'a'; letter < 'f'; ++letter) {
      const std::string text(300'000, letter);
      if (engine.compile(text, {.language = Language::opencl_c, .timeout = 10s}).log() != text) return false;
    }
    return true;
  };
  const std::string small = "cache: {max_size: 1MB}";
  const auto start = std::chrono::steady_clock::now();
  ASSERT_TRUE(build_all(configured(small)));
  const auto usual = std::chrono::steady_clock::now() - start;

  int interrupted = 0;
  for (int round = 0; round < kills || (interrupted == 0 && round < 10 * kills); ++round) {
    const Engine engine = configured(small);
    const pid_t parent = getpid();
    const pid_t writer = fork();
    ASSERT_GE(writer, 0);
    if (writer == 0) {
      while (getppid() == parent && build_all(engine)) continue;
      _exit(1);
    }
    sleep_up_to(usual);
    kill(writer, SIGKILL);
    int status = 0;
    ASSERT_TRUE(waitpid(writer, &status, 0) == writer && WIFSIGNALED(status));
    interrupted += leftovers() > 0 ? 1 : 0;
    ASSERT_LE(engine.cache_info().bytes, 1'000'000);
    ASSERT_TRUE(build_all(engine));
    ASSERT_EQ(leftovers(), 0);
  }
  std::cout << interrupted << " of " << kills << " writers left a lock or a part behind\n";
  EXPECT_GT(interrupted, 0);
}

}  // namespace
}  // namespace tenon::test
