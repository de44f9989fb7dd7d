#include <xxhash.h>

#include <cmath>
#include <tenon/protocol/wire.hpp>
#include <tenon/sdk/arguments.hpp>
#include <tenon/sdk/plugin.hpp>

#include "base/files.hpp"
#include "compile/cache.hpp"
#include "conformance/temporary_directory.hpp"
#include "properties.hpp"

namespace tenon::properties {
namespace {

using namespace detail;

const conformance::TemporaryDirectory& scratch() {
  static const conformance::TemporaryDirectory folder;
  return folder;
}

EngineOptions isolated(std::vector<SettingOverride> settings = {}) {
  return {.settings = std::move(settings), .system_directory = "", .use_environment = false};
}

sdk::Devices open_devices(sdk::Host /*host*/) {
  struct Idle : sdk::Device {
    Idle(const char* name, tenon_device_type type) { describe({.name = name}, {.type = type}); }
    std::unique_ptr<sdk::Context> create_context() override { return nullptr; }
  };
  sdk::Devices devices;
  devices.push_back(std::make_unique<Idle>("Host", TENON_DEVICE_CPU));
  devices.push_back(std::make_unique<Idle>("Acme A100", TENON_DEVICE_GPU));
  devices.push_back(std::make_unique<Idle>("Acme B200", TENON_DEVICE_GPU));
  return devices;
}

/// A selector finds a device that it describes, or is refused. Letter case and white space around it do not matter.
bool selectors(const std::string& text) {
  static const Engine engine = [] {
    Engine made(isolated());
    for (const char* name : {"one", "two"}) made.register_backend(name, sdk::plugin_tables<open_devices>);
    return made;
  }();
  const auto select = [](const std::string& selector) {
    try {
      return engine.device(selector);
    } catch (const Error& error) {
      require(error.kind() == ErrorKind::unavailable || error.kind() == ErrorKind::invalid_argument, error.what());
      return Device();
    }
  };
  const Device found = select(text);
  const std::string plain = lower_case(trim(text));
  require(select(plain) == found && select(" " + text + "\t") == found, "spelling does not matter");
  if (!found) return false;
  const DeviceInfo& info = found.info();
  require(select(info.id) == found, "a device's id selects it");
  require(plain.empty() || plain == "gpu" || plain.starts_with(info.backend), "it is of the backend named");
  if (const std::size_t colon = plain.find(':'); colon != std::string::npos) {
    const std::string wanted(trim(plain.substr(colon + 1)));
    require(wanted == "local_rank" || wanted == to_string(info.type) || parse_integer(wanted) == info.index ||
                lower_case(info.name).contains(wanted),
            "it is the device described");
  }
  return true;
}

/// A size is its number times its unit, or is refused by the setting's name.
bool sizes(const std::string& text) {
  try {
    const Declaration declared{.type = SettingType::size};
    const std::string bytes = declared.parse("the_size", {.kind = YamlNode::Kind::scalar, .text = text}).at(0);
    const std::string plain = lower_case(trim(text));
    const std::size_t unit = std::min(plain.find_first_not_of("-0123456789."), plain.size());
    const std::map<std::string_view, double> units{{"", 1},         {"b", 1},       {"kb", 1e3},     {"mb", 1e6},
                                                   {"gb", 1e9},     {"tb", 1e12},   {"kib", 0x1p10}, {"mib", 0x1p20},
                                                   {"gib", 0x1p30}, {"tib", 0x1p40}};
    const double expected = std::strtod(plain.substr(0, unit).c_str(), nullptr) * units.at(trim(plain.substr(unit)));
    require(std::abs(std::stod(bytes) - expected) <= 0.5 && bytes[0] != '-', "it is its number times its unit");
    return true;
  } catch (const ConfigurationError& error) {
    require(std::string_view(error.what()).starts_with(": the_size "), "a refusal names the setting");
    return false;
  }
}

/// A file gives the same settings with a byte order mark and CRLF, or is refused by its name.
bool settings(const std::string& text) {
  // That would lead out of the scratch folder.
  if (text.contains("plugin_")) return false;
  const auto read = [](const std::string& content) -> std::optional<std::vector<Strings>> {
    const fs::path file = scratch().write("settings.yaml", content);
    try {
      Configuration configuration(isolated(), file);
      configuration.add_backend(parse_manifest("npu", "settings: {lanes: {type: integer_list, minimum: 1}}"));
      std::vector<Strings> values;
      for (const Setting& setting : configuration.all()) values.push_back(setting.values);
      require(configuration.number("queue.depth") >= 1 && configuration.number("cache.max_size") >= 0,
              "values are within their bounds");
      return values;
    } catch (const ConfigurationError& error) {
      require(std::string_view(error.what()).starts_with(file.string() + ":"), "a refusal names the file");
      return std::nullopt;
    }
  };
  const auto values = read(text);
  if (std::ranges::all_of(text, [](char letter) { return letter > 0 && letter != '\r'; })) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : text) saved.append(letter == '\n' ? "\r" : "").push_back(letter);
    require(read(saved) == values, "a byte order mark and CRLF change nothing");
  }
  return values.has_value();
}

/// A manifest is listed with a reason that names it, or declares settings that take their own defaults.
bool manifests(const std::string& text) {
  const fs::path file = scratch().write("plugins/manifest.yaml", text);
  const Manifest manifest = discover_plugins({file.parent_path()}).at(0);
  if (!manifest.usable()) {
    require(manifest.info.reason.starts_with(file.string() + ":"), "a refusal names the file");
    return false;
  }
  const std::string section = "backends." + manifest.info.name + ".";
  std::vector<SettingOverride> defaults{{"plugin_paths", file.parent_path()}};
  for (const auto& [name, declared] : manifest.settings) {
    for (const std::string& value : declared.initial) defaults.push_back({section + name, value});
  }
  const Configuration configuration(isolated(defaults));
  for (const auto& [name, declared] : manifest.settings)
    require(configuration.list(section + name) == declared.initial, "a setting takes its own default");
  return true;
}

sdk::Artifact sample_artifact() {
  sdk::Signature kernel{.name = "k", .symbol = "k"};
  sdk::add_buffer<float>(kernel, "x");
  return {.code = "code", .log = "log", .kernels = {kernel}};
}

template <class Message>
bool is_message(const std::string& bytes) {
  std::string encoded;
  try {
    encoded = protocol::encode(protocol::decode<Message>(bytes));
  } catch (const sdk::Error&) {
    return false;
  }
  require(encoded.size() <= bytes.size(), "a message holds no more than its bytes");
  require(protocol::encode(protocol::decode<Message>(encoded)) == encoded, "a message survives encoding");
  encoded.pop_back();
  require(!is_message<Message>(encoded), "a truncated message is refused");
  return true;
}

bool worker_messages(const std::string& bytes) {
  const bool is_request = is_message<protocol::Request>(bytes);
  return is_message<protocol::Reply>(bytes) || is_request;
}

/// Any damage to an entry is a miss. So is a right checksum over bytes that are no artifact.
bool cache_entries(const std::string& bytes) {
  static const fs::path folder = scratch().path() / "cache";
  static const Configuration configuration(isolated({{"cache.directory", folder}}));
  static const Log log("off", {});
  static Cache cache(configuration, log);
  static const std::string built = protocol::encode(sample_artifact());
  static const fs::path file = [] {
    cache.get("key", {}, sample_artifact);
    fs::remove(folder / "tenon-cache-tally");
    return fs::directory_iterator(folder)->path();
  }();
  static const std::string whole = read_file(file, 1 << 20, ErrorKind::internal);
  const auto load = [](const std::string& content) {
    fs::permissions(scratch().write(file, content), fs::perms::owner_all);
    bool missed = false;
    const auto artifact = cache.get("key", {}, [&] { return missed = true, sample_artifact(); });
    return missed ? std::nullopt : std::optional(protocol::encode(artifact));
  };

  std::string damaged = whole;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
    damaged[static_cast<unsigned char>(bytes[at]) * damaged.size() / 256] = bytes[at + 1];
  if (bytes.size() % 2 == 1) damaged.resize(bytes.size());
  require(load(damaged) == (damaged == whole ? std::optional(built) : std::nullopt), "only a whole entry is a hit");

  const std::string payload = whole.substr(32, whole.size() - built.size() - 32) + bytes;
  const XXH128_hash_t sum = XXH3_128bits(payload.data(), payload.size());
  const bool is_hit = load(std::format("{:016x}{:016x}", sum.high64, sum.low64) + payload).has_value();
  require(is_hit == is_message<sdk::Artifact>(bytes), "only an artifact is a hit");
  return is_hit;
}

}  // namespace

std::vector<Property> of_the_core() {
  const protocol::Request request{.source = {.text = "k", .defines = {"A=1"}, .headers = {{"h", "1"}}}};
  protocol::Reply reply{.message = "none", .artifact = sample_artifact()};
  reply.artifact.dependencies = {{"h", "1"}};
  return {{"selectors", selectors, {"one", "two:1", "ONE:gpu", "two:b200", "gpu", "one : local_rank", "two:cpu"}},
          {"sizes", sizes, {"512MiB", "2 GB", "1.5kb", "4096", "0.25 TiB", "7B"}},
          {"settings",
           settings,
           {"default_device: [npu, \"opencl:gpu\"]\nlog: {level: info}  # why\n",
            "---\ncache:\n  directory: 'a b'\n  max_size: 3MiB\n  enabled: false\ntrace:\n  file: >-\n    t.json\n",
            "queue: {depth: &n 8}\ncompile: {workers: *n}\nbackends:\n  npu:\n    lanes:\n      - 1\n      - 2\n"}},
          {"manifests",
           manifests,
           {"name: npu\nlibrary: npu.so\nabi: \"1.0\"\nrank: 5\ndevice_types: [gpu]\ndescription: A card\n",
            "name: a\nlibrary: a\nabi: 1\nsettings:\n  n: {type: integer, default: 1, minimum: 0, maximum: 9}\n"
            "  mode: {type: string, choices: [on, off], default: on}\n  room: {type: size, default: 1MiB}\n"
            "  ids: {type: integer_list, default: [1, 2]}\n  fast: {type: bool, default: true}\n"}},
          {"worker_messages", worker_messages, {protocol::encode(request), protocol::encode(reply)}},
          {"cache_entries", cache_entries, {protocol::encode(sample_artifact())}}};
}

}  // namespace tenon::properties
