// The plugin under test, with the services of a real host but none of its checks.
#pragma once

#include <tenon/sdk/abi.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <tenon/engine.hpp>
#include <vector>

#include "temporary_directory.hpp"

namespace tenon::conformance {

struct Options {
  std::string manifest;
  std::vector<SettingOverride> settings;  ///< By their names in the manifest.
  std::optional<std::size_t> device;
  std::string native_kernel;  ///< A file.
  std::chrono::seconds timeout{120};
};

class Subject {
 public:
  /// Throws if the plugin cannot be loaded, or has tables that cannot be called.
  explicit Subject(const Options& given);

  [[nodiscard]] std::shared_ptr<tenon_backend> open() const;

  const Options options;
  const TemporaryDirectory scratch;
  PluginInfo manifest;
  tenon_plugin_entry_function entry = nullptr;
  const tenon_plugin* tables = nullptr;

 private:
  void borrow_host();

  std::optional<Engine> engine_;
  const tenon_host* host_ = nullptr;
};

/// Throws a plugin's error as sdk::Error, and a malformed one as std::logic_error.
void check(tenon_error* error);

}  // namespace tenon::conformance
