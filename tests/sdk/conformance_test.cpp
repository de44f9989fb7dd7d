// The conformance kit passes sound plugins, and names the promise that each flawed one breaks.
#include <gmock/gmock.h>

#include <regex>

#include "support/shell.hpp"

namespace tenon::test {
namespace {

using testing::HasSubstr;

Result run_kit(const std::string& manifest, std::vector<std::string> options = {}) {
  options.push_back(manifest);
  Result result = Shell().start("bin/tenon-conformance", options);
  // CTest takes any test that prints this mark for a skipped one, even if it failed.
  result.out = std::regex_replace(result.out, std::regex("SKIPPED"), "skipped");
  return result;
}

/// The latency keeps commands queued for long enough that a flaw in their order always shows.
Result run_kit_on_coprocessor(const std::string& name, std::vector<std::string> options = {}) {
  options.insert(options.end(), {"--kernel", data_path("sdk/add.stack"), "--set", "latency=2000"});
  return run_kit(data_path("plugins/" + name + ".yaml"), options);
}

TENON_BACKEND_SUITE(BundledPlugin);

TEST_P(BundledPlugin, Conforms) {
  const Result result =
      run_kit(engine.probe(device.info().backend).manifest, {"--device", std::to_string(device.info().index)});
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, HasSubstr("OK ] Kernels.LocalMemory"));
}

TEST(Conformance, TheTemplateAndTheExamplesConform) {
  const std::pair<Result, std::string> runs[] = {
      {run_kit(data_path("plugins/template.yaml")), "OK ] Kernels.Cuda"},
      {run_kit(data_path("plugins/minimal.yaml"), {"--kernel", data_path("sdk/add.txt")}), "OK ] Kernels.EverySize"},
      {run_kit(data_path("plugins/minimal.yaml")), "give --kernel FILE"},
      {run_kit_on_coprocessor("coprocessor"), "OK ] Errors.FailedQueue"},
      {run_kit_on_coprocessor("later_minor"), "does not offer tenon.graphs"}};
  for (const auto& [result, part] : runs) {
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, HasSubstr(part));
  }
}

TEST(Conformance, CheckingNothingIsNoPass) {
  const std::string minimal = data_path("plugins/minimal.yaml");
  EXPECT_EQ(run_kit(minimal, {"--device", "1"}).status, 1);
  EXPECT_TRUE(refused(run_kit("absent.yaml"), 1, {"absent.yaml"}));
  EXPECT_TRUE(refused(run_kit(minimal, {"--device", "first"}), 2, {"first", "usage"}));
  EXPECT_TRUE(refused(run_kit_on_coprocessor("coprocessor", {"--set", "memroy=1"}), 1, {"did you mean 'memory'"}));
  EXPECT_TRUE(refused(run_kit_on_coprocessor("null_function"), 1, {"Broken promise: the engine table"}));
}

struct Flaw {
  std::string plugin;
  std::string test;
  std::string promise;
};

using FlawedPlugin = testing::TestWithParam<Flaw>;

TEST_P(FlawedPlugin, IsCaught) {
  const auto& [plugin, test, promise] = GetParam();
  const Result result = run_kit_on_coprocessor(
      plugin, {"--gtest_filter=" + test + "/0", "--timeout", plugin == "polls_in_vain" ? "1" : "120"});
  EXPECT_EQ(result.status, 1) << result;
  // AddressSanitizer finds this one before the kit can.
  if (plugin == "keeps_arguments" && result.err.contains("AddressSanitizer")) return;
  EXPECT_THAT(result.out, testing::ContainsRegex("Broken promise: [^\n]*" + promise));
}

std::vector<Flaw> flaws() {
  return {{"no_vendor", "Devices.Info", "all its text"},
          {"opens_once", "Devices.Order", "open several times"},
          {"matches_prefixes", "Devices.UnknownExtension", "is NULL"},
          {"misaligned", "Memory.Alignment", "multiple of 128"},
          {"ignores_write_offset", "Memory.WriteRange", "at its offset"},
          {"reads_whole_words", "Memory.ReadRange", "exactly the bytes"},
          {"one_copy_offset", "Memory.CopyRange", "both offsets"},
          {"early_finish", "Ordering.Finish", "only once the commands have finished"},
          {"device_wide_finish", "Ordering.Contexts", "each other's work"},
          {"early_fence", "Fences.Reached", "a fence is reached once"},
          {"polls_in_vain", "Fences.Start", "the plugin hangs"},
          {"ignores_timeout", "Fences.Timeout", "after its timeout"},
          {"ignores_await", "Fences.Await", "later commands wait"},
          {"blocking_await", "Fences.AwaitReturns", "does not block"},
          {"wrong_error_code", "Errors.OutOfMemory", "TENON_OUT_OF_MEMORY"},
          {"hides_failures", "Errors.FailedQueue", "report it"},
          {"one_thread_only", "Threads.Launches", "several queues"},
          {"leaks", "Lifetimes.FreedMemory", "allocated again"},
          {"keeps_arguments", "Lifetimes.Arguments", "borrowed only for the call"},
          {"rounds_up_the_grid", "Kernels.EverySize", "once and no other"},
          {"crashes", "Kernels.EverySize", "the plugin crashed"},
          {"wrong_time_unit", "Extensions.Timing", "in nanoseconds"}};
}

INSTANTIATE_TEST_SUITE_P(, FlawedPlugin, testing::ValuesIn(flaws()),
                         [](const auto& flaw) { return flaw.param.plugin; });

}  // namespace
}  // namespace tenon::test
