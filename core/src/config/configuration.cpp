#include "config/configuration.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/platform.hpp"

namespace tenon {
namespace detail {
namespace {

Declarations core_settings(const EngineOptions& options) {
  using enum SettingType;
  const fs::path user_cache = options.use_environment ? platform::user_cache_directory() : fs::path();
  const Strings cache = user_cache.empty() ? Strings() : Strings{to_text(user_cache / "tenon")};
  return {
      {"default_device",
       {string_list, {}, "Selectors; the first that exists is the default. Empty: a GPU, else the CPU."}},
      {"plugin_paths", {.type = string_list, .description = "More folders to search for plugins.", .is_path = true}},
      {"log.level",
       {.initial = {"warn"},
        .description = "The least severe messages to write to standard error.",
        .choices = {"debug", "info", "warn", "error", "off"}}},
      {"cache.enabled", {boolean, {"true"}, "Whether compiled kernels are kept on disk."}},
      {"cache.directory", {.initial = cache, .description = "Where compiled kernels are kept.", .is_path = true}},
      {"cache.max_size", {size, {"2147483648"}, "Past this size the least recently used entries go."}},
      {"cache.lock_timeout",
       {integer, {"20"}, "Seconds to wait for another process that compiles the same kernel.", 0, 86400}},
      {"compile.optimization", {integer, {"3"}, "The optimization level.", 0, 3}},
      {"compile.fast_math", {boolean, {"false"}, "Whether to trade floating-point accuracy for speed."}},
      {"compile.debug", {boolean, {"false"}, "Whether to make debug information."}},
      {"compile.line_info", {boolean, {"false"}, "Whether to make line tables for profilers."}},
      {"compile.warnings_as_errors", {boolean, {"false"}, "Whether a warning fails a build."}},
      {"compile.timeout", {integer, {"300"}, "Seconds that one build may take.", 1, 86400}},
      {"compile.memory_limit", {size, {"4294967296"}, "Memory that one compiler worker may use.", 1}},
      {"compile.workers", {integer, {"4"}, "Compiler workers that may run at once.", 1, 256}},
      {"queue.depth",
       {integer, {"4096"}, "Unfinished commands in a queue, past which a submission waits.", 1, 1 << 20}},
      {"trace.file", {.description = "Where to write a trace for Perfetto. Unset: no tracing.", .is_path = true}}};
}

/// Names of absent backends are legal, so only a very near miss counts: "cdua" does, but "npu" does not.
bool is_likely_typo(const std::string& given, const std::string& installed) {
  const std::string name = lower_case(given);
  const bool related = name.starts_with(installed[0]) || std::ranges::is_permutation(name, installed);
  return related && edit_distance(name, installed) <= 1;
}

}  // namespace

Configuration::Configuration(const EngineOptions& options, const fs::path& only_file) {
  declare("", core_settings(options));
  if (only_file.empty()) {
    apply_files(options);
    apply_overrides(options);
  } else {
    apply_file(only_file);
  }
  find_plugins(options);
  for (const Manifest& manifest : manifests) {
    if (manifest.usable()) add_backend(manifest);
  }
  check_backend_names();
}

void Configuration::declare(const std::string& section, const Declarations& declarations) {
  for (const auto& [name, declared] : declarations) {
    const std::string key = section + name;
    declared_[key] = declared;
    settings_[key] = {key, declared.type, declared.initial, "default", declared.description};
  }
}

/// `section` is empty or ends in a dot.
void Configuration::assign(const std::string& section, const YamlNode& entry, const fs::path& base) {
  const std::string key = section + entry.key;
  if (key == "backends") {
    for (const YamlNode& backend : entry.entries("'backends'")) backend_sections_.push_back({backend, base});
    return;
  }
  std::set<std::string> names;
  if (section.empty()) names.insert("backends");
  for (auto known = declared_.lower_bound(section); known != declared_.end() && known->first.starts_with(section);
       ++known) {
    names.insert(known->first.substr(section.size(), known->first.find('.', section.size()) - section.size()));
  }
  if (!names.contains(entry.key)) {
    const std::string place = section.empty() ? "" : " in " + section.substr(0, section.size() - 1);
    entry.reject("unknown setting '{}'{}{}", entry.key, place, suggestion(entry.key, {names.begin(), names.end()}));
  }
  if (const auto declared = declared_.find(key); declared != declared_.end()) {
    settings_[key].values = declared->second.parse(key, entry, base);
    settings_[key].origin = entry.origin;
  } else {
    for (const YamlNode& child : entry.entries("'" + key + "'")) assign(key + ".", child, base);
  }
}

void Configuration::apply_file(const fs::path& file) {
  const YamlNode root = read_yaml(file);
  for (const YamlNode& entry : root.entries("the file")) assign("", entry, file.parent_path());
}

void Configuration::apply_files(const EngineOptions& options) {
  const auto apply_if_present = [&](const fs::path& file) {
    if (std::error_code unreachable; fs::exists(file, unreachable)) apply_file(file);
  };
  if (const fs::path system = to_path(options.system_directory); !system.empty()) {
    apply_if_present(system / "tenon.yaml");
    for (const fs::path& file : yaml_files(system / "conf.d")) apply_file(file);
  }
  if (!options.use_environment) return;
  if (const fs::path user = platform::user_config_directory(); !user.empty())
    apply_if_present(user / "tenon/tenon.yaml");
  if (const std::string named = platform::variable("TENON_CONFIG"); !named.empty()) apply_file(to_path(named));
}

void Configuration::apply_text(const std::string& key, const Strings& values, const std::string& origin) {
  if (values.empty()) return;
  YamlNode node{.kind = YamlNode::Kind::scalar, .text = values.back(), .origin = origin};
  // Whether a backend's setting is a list is not known yet, so both readings go along.
  if (values.size() > 1) {
    for (const std::string& value : values) node.children.push_back({YamlNode::Kind::scalar, value, {}, {}, origin});
  }
  Strings names = split(key, '.');
  if (names.empty()) node.reject("a setting has no name");
  for (; names.size() > 1; names.pop_back()) {
    node.key = names.back();
    node = {.kind = YamlNode::Kind::map, .children = {node}, .origin = origin};
  }
  node.key = names.front();
  assign("", node, {});
}

void Configuration::apply_overrides(const EngineOptions& options) {
  if (options.use_environment) {
    apply_text("default_device", split(platform::variable("TENON_DEVICE"), ','), "TENON_DEVICE");
    apply_text("cache.directory", split(platform::variable("TENON_CACHE_DIR"), '\0'), "TENON_CACHE_DIR");
    apply_text("log.level", split(platform::variable("TENON_LOG"), '\0'), "TENON_LOG");
  }
  std::map<std::string, Strings> overrides;
  for (const auto& [key, value] : options.settings) overrides[key].push_back(value);
  for (const auto& [key, values] : overrides) apply_text(key, values, "program");
}

void Configuration::find_plugins(const EngineOptions& options) {
  Strings directories;
  if (options.use_environment)
    directories = split(platform::variable("TENON_PLUGIN_PATH"), platform::path_list_separator);
  directories.append_range(list("plugin_paths"));
  directories.push_back(to_text(platform::library_directory() / "tenon/plugins"));
  std::set<fs::path> seen;
  for (const std::string& directory : directories) {
    if (!to_path(directory).is_absolute()) {
      raise(ErrorKind::configuration, "TENON_PLUGIN_PATH: '{}' is not an absolute path", directory);
    }
    if (seen.insert((to_path(directory) / "").lexically_normal()).second) plugin_directories.push_back(directory);
  }
  manifests = discover_plugins(plugin_directories);
}

void Configuration::add_backend(const Manifest& manifest) {
  const std::scoped_lock lock(mutex_);
  declare("backends." + manifest.info.name + ".", manifest.settings);
  for (const auto& [section, base] : backend_sections_) {
    if (section.key == manifest.info.name) assign("backends.", section, base);
  }
}

void Configuration::check_backend_names() {
  const auto is_installed = [&](const std::string& name) {
    return std::ranges::any_of(manifests, [&](const Manifest& manifest) { return manifest.info.name == name; });
  };
  const auto reject_typo = [&](const std::string& name, const YamlNode& place) {
    for (const Manifest& manifest : manifests) {
      if (manifest.usable() && is_likely_typo(name, manifest.info.name)) {
        place.reject("unknown backend '{}'; did you mean '{}'?", name, manifest.info.name);
      }
    }
  };
  for (const auto& [section, base] : backend_sections_) {
    if (is_installed(section.key)) continue;
    reject_typo(section.key, section);
    remarks.push_back(std::format("{}: no plugin '{}' is installed here, so its {} setting(s) are not checked",
                                  section.origin, section.key,
                                  section.entries("'backends." + section.key + "'").size()));
  }
  const Setting& preferred = settings_.at("default_device");
  for (const std::string& selector : preferred.values) {
    const std::string name = lower_case(trim(selector.substr(0, selector.find(':'))));
    if (!is_installed(name) && name != "gpu") reject_typo(name, {.origin = preferred.origin});
  }
}

Strings Configuration::list(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  return settings_.at(key).values;
}

std::vector<Setting> Configuration::all() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Setting> settings;
  settings.reserve(settings_.size());
  for (const auto& [key, setting] : settings_) settings.push_back(setting);
  return settings;
}

}  // namespace detail

std::string default_system_directory() { return detail::to_text(detail::platform::system_config_directory()); }

std::vector<std::string> check_configuration(const std::string& file, const EngineOptions& options) {
  if (file.empty()) detail::raise(ErrorKind::configuration, "the configuration file's name is empty");
  return detail::Configuration(options, detail::to_path(file)).remarks;
}

}  // namespace tenon
