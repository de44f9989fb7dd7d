#include "config/manifest.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace tenon::detail {
namespace {

void require_known_keys(const YamlNode& map, const std::string& what, const Strings& known) {
  for (const YamlNode& entry : map.entries(what)) {
    if (!std::ranges::contains(known, entry.key)) {
      entry.reject("unknown key '{}' in {}{}", entry.key, what, suggestion(entry.key, known));
    }
  }
}

Strings values_of(const YamlNode& map, const std::string& key, const Declaration& declared) {
  const YamlNode* value = map.find(key);
  return value == nullptr ? Strings() : declared.parse(key, *value);
}

std::string required_text(const YamlNode& map, const std::string& key, const Declaration& declared = {}) {
  if (map.find(key) == nullptr) map.reject("the key '{}' is missing", key);
  return values_of(map, key, declared).front();
}

bool is_name(const std::string& text) {
  return !text.empty() && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

Declaration parse_declaration(const YamlNode& node) {
  using enum SettingType;
  const std::string what = "the setting '" + node.key + "'";
  if (!is_name(node.key)) node.reject("{} may hold only lower-case letters, digits, '_' and '-'", what);
  require_known_keys(node, what, {"type", "default", "minimum", "maximum", "choices", "description"});
  const Strings types{"bool", "integer", "size", "string", "integer_list", "string_list"};
  const auto type = std::ranges::find(types, required_text(node, "type", {.choices = types})) - types.begin();
  Declaration declared{.type = static_cast<SettingType>(type), .description = join(values_of(node, "description", {}))};
  const Declaration bound{.type = declared.type == size ? size : integer};
  for (const auto& value : values_of(node, "minimum", bound)) declared.minimum = std::stoll(value);
  for (const auto& value : values_of(node, "maximum", bound)) declared.maximum = std::stoll(value);
  for (const auto& value : values_of(node, "choices", {.type = string_list}))
    declared.choices.push_back(lower_case(value));
  declared.initial = values_of(node, "default", declared);
  return declared;
}

void parse_body(Manifest& manifest, const YamlNode& root) {
  using enum SettingType;
  require_known_keys(root, "the manifest",
                     {"name", "library", "abi", "rank", "description", "device_types", "settings"});
  if (!is_name(manifest.info.name) || manifest.info.name == "gpu") {
    root.reject("'{}' cannot name a backend: use lower-case letters, digits, '_' and '-', and not 'gpu'",
                manifest.info.name);
  }
  manifest.info.description = join(values_of(root, "description", {}));
  for (const auto& rank : values_of(root, "rank", {.type = integer, .minimum = -1'000'000, .maximum = 1'000'000})) {
    manifest.info.rank = std::stoi(rank);
  }
  manifest.device_types =
      values_of(root, "device_types", {.type = string_list, .choices = {"cpu", "gpu", "accelerator"}});
  manifest.settings = {{"enabled", {boolean, {"true"}, "Whether the plugin may be loaded."}},
                       {"pool_limit", {size, {"1073741824"}, "Freed memory that each context keeps for reuse."}}};
  if (const YamlNode* settings = root.find("settings")) {
    for (const YamlNode& entry : settings->entries("'settings'")) {
      if (!manifest.settings.emplace(entry.key, parse_declaration(entry)).second) {
        entry.reject("every backend has the setting '{}' already", entry.key);
      }
    }
  }
}

Manifest read_manifest(const fs::path& file) {
  Manifest manifest{.info = {.name = to_text(file.stem()), .manifest = to_text(file)}};
  PluginInfo& info = manifest.info;
  try {
    const YamlNode root = read_yaml(file);
    info.name = required_text(root, "name");
    // Another major may have other keys, so its version is the first thing to say about it.
    info.abi = required_text(root, "abi");
    const auto major = parse_integer(info.abi.substr(0, info.abi.find('.')));
    if (!major) root.find("abi")->reject("abi must look like \"1.0\", not '{}'", info.abi);
    if (const std::string mismatch = abi_mismatch(*major, info.abi); !mismatch.empty()) root.reject("{}", mismatch);
    parse_body(manifest, root);
    info.library = to_text(file.parent_path() / to_path(required_text(root, "library")));
  } catch (const ConfigurationError& error) {
    info.status = PluginStatus::failed;
    info.reason = error.what();
  }
  return manifest;
}

}  // namespace

Manifest parse_manifest(const std::string& name, const std::string& text) {
  Manifest manifest{.info = {.name = name}};
  parse_body(manifest, parse_yaml(text, "the manifest of " + name));
  return manifest;
}

std::string abi_mismatch(std::int64_t major, const std::string& version) {
  if (major == TENON_ABI_MAJOR) return {};
  return std::format("the plugin is built for ABI {}, but this Tenon has ABI {}.{}", version, TENON_ABI_MAJOR,
                     TENON_ABI_MINOR);
}

std::vector<Manifest> discover_plugins(const Strings& directories) {
  std::vector<Manifest> manifests;
  std::map<std::string, std::string> files_by_name;
  for (const std::string& directory : directories) {
    for (const fs::path& file : yaml_files(to_path(directory))) {
      Manifest& manifest = manifests.emplace_back(read_manifest(file));
      if (!manifest.usable()) continue;
      if (const auto [first, is_new] = files_by_name.emplace(manifest.info.name, manifest.info.manifest); !is_new) {
        manifest.info.status = PluginStatus::shadowed;
        manifest.info.reason = first->second + " has the same name and comes first";
      }
    }
  }
  return manifests;
}

}  // namespace tenon::detail
