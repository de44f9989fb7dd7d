// The kernel cache: what makes a miss, and that no trouble with it fails a build.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "fake_backend.hpp"

namespace tenon::test {
namespace {

class Cache : public CoreTest {
 protected:
  /// Whether a new engine has to build the source. The result must be right either way.
  bool misses(const std::string& text, const std::string& yaml = {}, const CompileOptions& options = {}) const {
    const int before = fake.builds;
    EXPECT_EQ(configured(yaml).compile(text, options).log(), text);
    return fake.builds != before;
  }

  [[nodiscard]] std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    for (const auto& file : fs::directory_iterator(folder)) {
      if (file.path().extension() == ".entry") found.push_back(file);
    }
    return found;
  }

  const fs::path folder = home.path() / ".cache/tenon";
};

/// Runs `body` in a child process.
pid_t start_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) _exit(body() && !testing::Test::HasFailure() ? 0 : 1);
  return child;
}

bool succeeds(pid_t child) {
  int status = 1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

TEST_F(Cache, WhateverChangesTheResultIsAMiss) {
  const std::vector<CompileOptions> builds{{},
                                           {.defines = {"N=1"}},
                                           {.defines = {"N=2"}},
                                           {.include_paths = {"/a"}},
                                           {.headers = {{"h", "1"}}},
                                           {.headers = {{"h", "2"}}},
                                           {.optimization = 2},
                                           {.fast_math = true},
                                           {.max_registers = 32},
                                           {.extra_flags = {"-w"}}};
  for (const bool first : {true, false}) {
    for (const CompileOptions& options : builds) EXPECT_EQ(misses("k", "", options), first);
    EXPECT_EQ(misses("other"), first);
    EXPECT_EQ(misses("k", "backends: {fake: {driver: two}}"), first);
  }
  EXPECT_TRUE(misses("k", "cache: {enabled: false}"));
  EXPECT_TRUE(misses("k", "cache: {directory: ~/elsewhere}"));
}

TEST_F(Cache, FollowsIncludedFilesAndTheProcessor) {
  const auto run = [&](const std::string& yaml = {}) {
    const Engine engine = configured(yaml);
    std::vector<int> x{0};
    const Kernel kernel = engine.compile("#include <n.h>\nkernel void k(global int* x) { *x = N; }",
                                         {.device = "cpu", .include_paths = {home.path() / "a", home.path() / "b"}});
    engine.execute(kernel, {.global = 1, .device = "cpu"}, x);
    return std::pair(x[0], engine.cache_info().misses != 0);
  };
  const fs::path header = home.write("b/n.h", "#define N 1");
  EXPECT_EQ(run(), std::pair(1, true));
  EXPECT_EQ(run(), std::pair(1, false));
  const auto time = fs::last_write_time(header);
  fs::last_write_time(home.write("b/n.h", "#define N 2"), time);
  EXPECT_EQ(run(), std::pair(2, true));
  home.write("a/n.h", "#define N 3");
  EXPECT_EQ(run(), std::pair(3, true));
  EXPECT_EQ(run("backends: {cpu: {processor: x86-64-v2}}"), std::pair(3, true));
}

TEST_F(Cache, ADamagedEntryIsAMissAndIsReplaced) {
  ASSERT_TRUE(misses("other"));
  const std::string anothers = read_file(entries().at(0));
  configured().clear_cache();
  ASSERT_TRUE(misses("kernel"));
  const fs::path entry = entries().at(0);
  const std::string whole = read_file(entry);
  std::string flipped = whole;
  flipped[whole.find("kernel")] ^= 1;
  for (const std::string& damaged :
       Names{"", whole.substr(0, 20), whole.substr(0, whole.size() - 1), flipped, anothers}) {
    home.write(entry, damaged);
    EXPECT_TRUE(misses("kernel"));
    EXPECT_FALSE(misses("kernel"));
  }
}

TEST_F(Cache, WhatAnotherUserCanWriteIsNotUsed) {
  ASSERT_TRUE(misses("k"));
  fs::permissions(entries().at(0), fs::perms::others_write, fs::perm_options::add);
  EXPECT_TRUE(misses("k"));
  fs::permissions(folder, fs::perms::group_write, fs::perm_options::add);
  EXPECT_THAT(log_of([&] { EXPECT_TRUE(misses("k")); }), HasSubstr("another user can write"));
}

TEST_F(Cache, NoHomeNoFolderAndNoRoomFailNoBuild) {
  home.write("file", "");
  EXPECT_THAT(log_of([&] { misses("k", "cache: {directory: ~/file/below}"); }), HasSubstr("Not a directory"));

  EXPECT_TRUE(succeeds(start_child([&] {
    const Engine engine = configured();
    const rlimit little{100, 100};
    std::signal(SIGXFSZ, SIG_IGN);
    return setrlimit(RLIMIT_FSIZE, &little) == 0 && engine.compile(std::string(999, 'k')).name() == "k" &&
           engine.cache_info().bytes == 0;
  })));

  set("HOME", std::nullopt);
  EXPECT_TRUE(misses("k", "cache: {directory: ~/.cache/tenon}"));
  EXPECT_THAT(configured().cache_info().problem, HasSubstr("no home directory"));
}

TEST_F(Cache, TheLeastRecentlyUsedEntriesGoOnceItIsFull) {
  const std::string small = "cache: {max_size: 50kB}";
  const auto source = [](char letter) { return std::string(10'000, letter); };
  home.write(".cache/tenon/notes.txt", source('x') + source('y'));
  fs::permissions(folder, fs::perms::owner_all);
  for (char letter = 'a'; letter <= 'j'; ++letter) {
    EXPECT_TRUE(misses(source(letter), small));
    for (const fs::path& entry : entries()) fs::last_write_time(entry, fs::last_write_time(entry) - 1min);
    EXPECT_FALSE(misses(source('a'), small));
    EXPECT_LE(configured().cache_info().bytes, 50'000);
  }
  EXPECT_FALSE(misses(source('j'), small));
  EXPECT_TRUE(misses(source('b'), small));
  EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

TEST_F(Cache, ProcessesThatStartTogetherBuildOnce) {
  fake.during_build = [&] {
    home.write("builds/" + std::to_string(getpid()), "");
    std::this_thread::sleep_for(30ms);
  };
  const Engine unused_so_far = configured();
  std::vector<pid_t> children(16);
  for (pid_t& child : children) child = start_child([&] { return unused_so_far.compile("k").log() == "k"; });
  for (const pid_t child : children) EXPECT_TRUE(succeeds(child));
  EXPECT_EQ(std::distance(fs::directory_iterator(home.path() / "builds"), {}), 1);
}

TEST_F(Cache, ABuilderThatStallsOrDiesHoldsNobodyUp) {
  const auto suspended_builder = [&](const std::string& text) {
    const pid_t child = start_child([&] {
      fake.during_build = [] { raise(SIGSTOP); };
      return misses(text);
    });
    int status = 0;
    return child > 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) ? child : -1;
  };
  const pid_t stalled = suspended_builder("stalled");
  ASSERT_GT(stalled, 0);
  EXPECT_TRUE(throws(ErrorKind::timed_out, {}, [&] { misses("stalled", "", {.timeout = 20ms}); }));
  EXPECT_TRUE(misses("stalled", "cache: {lock_timeout: 0}", {.timeout = 10s}));
  kill(stalled, SIGCONT);
  EXPECT_TRUE(succeeds(stalled));

  const pid_t doomed = suspended_builder("doomed");
  ASSERT_GT(doomed, 0);
  kill(doomed, SIGKILL);
  EXPECT_FALSE(succeeds(doomed));
  EXPECT_TRUE(misses("doomed", "", {.timeout = 10s}));
  EXPECT_FALSE(misses("doomed"));
}

TEST_F(Cache, AKernelRunsOnWhenItsEntryIsRemoved) {
  const std::string source = "kernel void k(global int* x) { *x = 7; }";
  (void)configured().compile(source, {.device = "cpu"});
  const Engine engine = configured();
  const Kernel kernel = engine.compile(source, {.device = "cpu"});
  ASSERT_EQ(engine.cache_info().misses, 0);
  for (const fs::path& entry : entries()) fs::resize_file(entry, 0);
  fs::remove_all(folder);
  std::vector<int> x{0};
  engine.execute(kernel, {.global = 1, .device = "cpu"}, x);
  EXPECT_THAT(x, ElementsAre(7));
}

}  // namespace
}  // namespace tenon::test
