// The settings in force: the layers, applied in order to the declared keys.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tenon/configuration.hpp>
#include <vector>

#include "config/manifest.hpp"

namespace tenon::detail {

class Configuration {
 public:
  /// Reads every layer, or else `only_file`, and the manifests that they lead to.
  explicit Configuration(const EngineOptions& options, const fs::path& only_file = {});

  /// Declares a backend's settings, and applies what the layers said about them.
  void add_backend(const Manifest& manifest);

  [[nodiscard]] Strings list(const std::string& key) const;
  [[nodiscard]] std::string text(const std::string& key) const { return join(list(key)); }
  [[nodiscard]] std::int64_t number(const std::string& key) const { return std::stoll(text(key)); }
  [[nodiscard]] bool flag(const std::string& key) const { return text(key) == "true"; }
  [[nodiscard]] std::vector<Setting> all() const;

  Strings plugin_directories;
  std::vector<Manifest> manifests;
  Strings remarks;

 private:
  struct Assignment {
    YamlNode value;
    fs::path base;
  };

  void declare(const std::string& section, const Declarations& declarations);
  void assign(const std::string& section, const YamlNode& entry, const fs::path& base);
  void apply_file(const fs::path& file);
  void apply_files(const EngineOptions& options);
  void apply_text(const std::string& key, const Strings& values, const std::string& origin);
  void apply_overrides(const EngineOptions& options);
  void find_plugins(const EngineOptions& options);
  void check_backend_names();

  mutable std::mutex mutex_;
  Declarations declared_;
  std::map<std::string, Setting> settings_;
  std::vector<Assignment> backend_sections_;
};

}  // namespace tenon::detail
