// tenon-conformance: checks a plugin against the promises of the ABI.
#include <charconv>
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

std::size_t parse_count(const std::string& text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || *end != '\0' || count > 1'000'000)
    throw std::invalid_argument("'" + text + "' is not a count");
  return count;
}

Options parse_options(const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    const std::string& name = *word;
    if (name.starts_with("--gtest_")) continue;
    if (!name.starts_with('-') && options.manifest.empty()) {
      options.manifest = name;
      continue;
    }
    const std::string value = word + 1 == words.end() ? "" : *++word;
    if (const auto equals = value.find('='); name == "--set" && equals != std::string::npos) {
      options.settings.push_back({value.substr(0, equals), value.substr(equals + 1)});
    } else if (name == "--device") {
      options.device = parse_count(value);
    } else if (name == "--timeout") {
      options.timeout = std::chrono::seconds(parse_count(value));
    } else if (name == "--kernel" && !value.empty()) {
      options.native_kernel = value;
    } else {
      throw std::invalid_argument(std::string("cannot use '").append(name).append(" ").append(value).append("'"));
    }
  }
  if (options.manifest.empty()) throw std::invalid_argument("the manifest is missing");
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
    const std::vector<std::string> text(words, words + count);
    if (std::ranges::count(text, "--help") != 0) return std::fputs(usage, stdout) < 0 ? 1 : 0;
    const Options options = parse_options(text);
    testing::InitGoogleTest(&count, words);
    return run(options);
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "tenon-conformance: %s\n%s", error.what(), usage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tenon-conformance: %s\n", error.what());
    return 1;
  }
}
