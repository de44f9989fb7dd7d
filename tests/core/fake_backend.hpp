// A backend that runs nothing and tells what the core asked of it, linked in through Engine::register_backend.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <tenon/sdk/source.hpp>

#include "support/support.hpp"

namespace tenon::test {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;
namespace fs = std::filesystem;

struct FakeRecord {
  sdk::Source source;  ///< Of the last build that missed the cache.
  std::atomic<int> builds = 0;
  std::atomic<int> opened = 0;
  std::atomic<std::uint64_t> allocated = 0;
  std::function<void()> during_open;
  std::function<void()> during_build;
  std::function<void()> during_launch;
};

inline constexpr std::uint64_t fake_memory_bytes = 1 << 20;

/// Its devices come from the setting `devices`, each as "TYPE NAME". Equal names get equal UUIDs. The entry "broken"
/// makes the driver fail. Every source has one kernel, without parameters, and the source's text is the build's log.
void add_fake_backend(const Engine& engine, const std::string& name = "fake", const std::string& devices = "[gpu Fake]",
                      int rank = 1000);

/// Gives a test an empty record, a home of its own, and none of the TENON_ variables.
class CoreTest : public testing::Test {
 protected:
  CoreTest();

  /// Reads the layers under `home`: etc/, config/tenon/tenon.yaml and the variables.
  [[nodiscard]] Engine layered(std::vector<SettingOverride> settings = {}) const;
  /// The same, with `yaml` as the user's file and with the fake backend.
  [[nodiscard]] Engine configured(const std::string& yaml = {}) const;
  void set(const std::string& variable, const std::optional<std::string>& value);

  TemporaryDirectory home;
  FakeRecord fake;

 private:
  std::map<std::string, std::optional<ScopedVariable>> variables_;
};

Setting setting_of(const Engine& engine, const std::string& key);
/// What `action` writes to standard error.
std::string log_of(const std::function<void()>& action);

}  // namespace tenon::test
