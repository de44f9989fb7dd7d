// Third parties' plugins in the real host: other versions, their own settings and extensions, and what the core does
// for a plugin that has only the required functions.
#include <gmock/gmock.h>

#include "coprocessor/counters.h"
#include "support/support.hpp"

namespace tenon::test {
namespace {

using testing::ElementsAre;

Engine engine_with_plugins(std::vector<SettingOverride> settings = {}) {
  settings.push_back({"plugin_paths", data_path("plugins")});
  return Engine(isolated_options(settings));
}

std::vector<int> add_on(const Engine& engine, const std::string& device, const std::string& file = "add.stack") {
  std::vector<int> x{1, 2, 3};
  engine.execute(engine.compile(Source::from_file(data_path("sdk/" + file)), {.device = device}),
                 {.global = 3, .device = device}, x, 10);
  return x;
}

TEST(Versions, LongerTablesAndShorterStructsWork) {
  const Engine engine = engine_with_plugins();
  for (const char* plugin : {"later_minor", "shorter_structs"})
    EXPECT_THAT(add_on(engine, plugin), ElementsAre(11, 12, 13));
  EXPECT_EQ(engine.device("later_minor").info().memory_bytes, 16 << 20);
  EXPECT_EQ(engine.device("shorter_structs").info().memory_bytes, 0);
  EXPECT_TRUE(throws(ErrorKind::unsupported, {"cannot time"},
                     [&] { (void)engine.context("shorter_structs").create_queue({.profiling = true}); }));
}

TEST(Versions, AnotherMajorOrAnIncompleteTableIsRefused) {
  const Engine engine = engine_with_plugins();
  const std::pair<std::string, std::string> cases[] = {{"later_major", "built for ABI 2.3, but this Tenon has ABI 1."},
                                                       {"short_table", "context table"},
                                                       {"null_function", "engine table"}};
  for (const auto& entry : cases)
    EXPECT_TRUE(throws(ErrorKind::unavailable, {entry.second}, [&] { (void)engine.device(entry.first); }));
}

TEST(ThirdParty, AddsSettingsAndAnExtensionWithoutTheCore) {
  const Engine engine = engine_with_plugins({{"backends.coprocessor.memory", "2MiB"}});
  const Device device = engine.device("coprocessor");
  EXPECT_EQ(device.free_memory(), 2 << 20);
  EXPECT_TRUE(throws(ErrorKind::configuration, {"at least 1048576"},
                     [] { engine_with_plugins({{"backends.coprocessor.memory", "2"}}); }));

  EXPECT_THAT(add_on(engine, "coprocessor"), ElementsAre(11, 12, 13));
  const auto* counters =
      static_cast<const coprocessor_counters_table*>(device.extension(COPROCESSOR_EXTENSION_COUNTERS));
  ASSERT_NE(counters, nullptr);
  EXPECT_EQ(counters->work_items(device.plugin_handle().as<tenon_device*>()), 3);
  EXPECT_THAT(add_on(engine, "minimal", "add.txt"), ElementsAre(11, 12, 13));
}

TEST(ThirdParty, GetsChecksFillsMapsBoxesAndGraphsFromTheCore) {
  const Context context = engine_with_plugins().context("coprocessor");
  const Queue queue = context.default_queue();
  const Kernel scale = context.compile("scale x[] n : id id x@ n * x!");
  const auto x = context.allocate<int>(6);
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'x' is 'int*'", "holds float"},
                     [&] { queue.launch(scale, {.global = 1}, x.as<float>(), 1); }));
  queue.replay(queue.record([&](const Queue& recorder) {
    recorder.fill(x, 3);
    recorder.launch(scale, {.global = 2}, x.view(1, 2), 5);
  }));
  queue.map(x.view(5, 1))[0] += 4;
  queue.copy(x, {.row = 3}, x, {.origin = {2, 0, 0}, .row = 3}, {1, 2});
  EXPECT_THAT(queue.read(x), ElementsAre(15, 15, 15, 7, 3, 7));

  queue.launch(scale, {.global = 1000}, x, 1);
  EXPECT_TRUE(throws(ErrorKind::kernel_fault, {"no memory at"}, [&] { queue.finish(); }));
  EXPECT_EQ(queue.read(x).back(), 7);
}

}  // namespace
}  // namespace tenon::test
