// tenon-conformance: checks a plugin against the promises of the ABI.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <future>
#include <map>

#include "promise.hpp"

namespace tenon::conformance {
namespace {

constexpr const char* usage = R"(usage: tenon-conformance MANIFEST [OPTION...]

  --device INDEX      only this device, instead of each
  --set NAME=VALUE    one of the plugin's settings; repeatable
  --kernel FILE       add(int* x, int n), which adds n to x[id], in the device's own format
  --timeout SECONDS   for each promise (120)
  --gtest_filter=PATTERN, --gtest_output=xml:FILE and GoogleTest's other options

Exit status: 0, 1 if a promise is broken or nothing could be checked, 2 for wrong usage.
)";

Options parse_options(std::vector<std::string> words) {
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--gtest_"); });
  Options options;
  std::vector<std::string> settings;
  auto seconds = options.timeout.count();
  CLI::App app;
  app.add_option("MANIFEST", options.manifest)->required();
  app.add_option("--device", options.device)->check(CLI::NonNegativeNumber);
  app.add_option("--set", settings)->allow_extra_args(false);
  app.add_option("--kernel", options.native_kernel);
  app.add_option("--timeout", seconds)->check(CLI::Range(0, 1'000'000));
  app.parse(std::vector(words.rbegin(), words.rend()));
  options.timeout = std::chrono::seconds(seconds);
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) throw CLI::ValidationError("--set", "'" + setting + "' is not NAME=VALUE");
    options.settings.push_back({setting.substr(0, equals), setting.substr(equals + 1)});
  }
  return options;
}

/// Names the promise of a test that fails, crashes or hangs.
class Reporter : public testing::EmptyTestEventListener {
 public:
  explicit Reporter(std::chrono::seconds timeout) : timeout_(timeout) {}

  std::map<const testing::TestInfo*, const char*> promises;

 private:
  static void give_up(const char* how) {
    std::fprintf(stdout, "Broken promise: %s (the plugin %s)\n", current.load(), how);
    std::fflush(stdout);
    std::_Exit(1);
  }

  void OnTestStart(const testing::TestInfo& test) override {
    current = promises.at(&test);
    for (const int number : {SIGSEGV, SIGABRT, SIGILL}) std::signal(number, [](int) { give_up("crashed"); });
    ended_ = {};
    watchdog_ = std::async(std::launch::async, [this, ended = ended_.get_future()] {
      if (ended.wait_for(timeout_) == std::future_status::timeout) give_up("hangs");
    });
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    ended_.set_value();
    watchdog_.get();
    if (test.result()->Failed()) std::printf("Broken promise: %s\n", current.load());
  }

  static inline std::atomic<const char*> current;
  std::chrono::seconds timeout_;
  std::promise<void> ended_;
  std::future<void> watchdog_;
};

int run(const Options& options) {
  const Subject subject(options);
  const auto backend = subject.open();
  auto* reporter = new Reporter(options.timeout);
  testing::UnitTest::GetInstance()->listeners().Append(reporter);
  for (std::size_t index = 0; subject.tables->device->device_at(backend.get(), index) != nullptr; ++index) {
    if (options.device.value_or(index) != index) continue;
    for (const Registration& entry : registrations()) {
      const std::string name = entry.name + ("/" + std::to_string(index));
      const auto make = [&, index] { return entry.make({&subject, backend.get(), index}); };
      reporter->promises[testing::RegisterTest(entry.suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__, make)] =
          entry.promise;
    }
  }
  const int status = RUN_ALL_TESTS();
  if (testing::UnitTest::GetInstance()->test_to_run_count() == 0)
    throw std::runtime_error("no device or no test matches");
  return status;
}

}  // namespace
}  // namespace tenon::conformance

int main(int count, char** words) {
  using namespace tenon::conformance;
  try {
    const std::vector<std::string> text(words + 1, words + count);
    if (std::ranges::contains(text, "--help")) return std::fputs(usage, stdout) < 0 ? 1 : 0;
    const Options options = parse_options(text);
    testing::InitGoogleTest(&count, words);
    return run(options);
  } catch (const CLI::ParseError& error) {
    std::fprintf(stderr, "tenon-conformance: %s\n%s", error.what(), usage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tenon-conformance: %s\n", error.what());
    return 1;
  }
}
