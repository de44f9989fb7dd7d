#include "subject.hpp"

#include <tenon/sdk/library.hpp>
#include <tenon/sdk/plugin.hpp>
#include <tenon/sdk/text.hpp>

namespace tenon::conformance {
namespace {

namespace fs = std::filesystem;

EngineOptions isolated(std::vector<SettingOverride> settings) {
  return {.settings = std::move(settings), .system_directory = "", .use_environment = false};
}

PluginInfo read_manifest(const std::string& name) {
  const fs::path file = fs::absolute(sdk::to_path(name));
  if (!fs::is_regular_file(file)) throw std::runtime_error(name + ": there is no such file");
  const Engine engine(isolated({{"plugin_paths", sdk::to_text(file.parent_path())}, {"log.level", "off"}}));
  for (const PluginInfo& plugin : engine.plugins()) {
    if (std::error_code other; !fs::equivalent(sdk::to_path(plugin.manifest), file, other)) continue;
    if (plugin.status == PluginStatus::failed) throw std::runtime_error(plugin.reason);
    return plugin;
  }
  throw std::runtime_error(name + " is not a manifest: its name must end in .yaml");
}

void require_complete(const auto* table, const std::string& name) {
  if (sdk::is_complete(table)) return;
  throw std::runtime_error("Broken promise: the " + name + " table is present and has all its functions");
}

const tenon_host* lent_host = nullptr;

/// A backend with one device that does nothing. An engine keeps it open, and so keeps valid the host that it lent.
sdk::Devices open_stand_in(sdk::Host host) {
  struct Idle : sdk::Device {
    Idle() { describe({}, {}); }
    std::unique_ptr<sdk::Context> create_context() override { throw sdk::Error(TENON_UNSUPPORTED, "a stand-in"); }
  };
  lent_host = host.abi();
  sdk::Devices devices;
  devices.push_back(std::make_unique<Idle>());
  return devices;
}

}  // namespace

Subject::Subject(const Options& given) : options(given), manifest(read_manifest(given.manifest)) {
  std::string reason;
  static const auto* const library = new sdk::Library(sdk::try_load(sdk::to_path(manifest.library), reason));
  if (!*library) throw std::runtime_error("cannot load " + manifest.library + ": " + reason);
  if (!library->has(TENON_PLUGIN_ENTRY_SYMBOL))
    throw std::runtime_error("Broken promise: a plugin exports " TENON_PLUGIN_ENTRY_SYMBOL);
  entry = &library->get<std::remove_pointer_t<tenon_plugin_entry_function>>(TENON_PLUGIN_ENTRY_SYMBOL);
  tables = entry(TENON_ABI_MAJOR, TENON_ABI_MINOR);
  if (tables == nullptr || tables->abi_major != TENON_ABI_MAJOR || tables->struct_size < sizeof(tenon_plugin))
    throw std::runtime_error("Broken promise: the entry point returns tables of the manifest's ABI, " + manifest.abi);
  require_complete(tables->device, "device");
  require_complete(tables->context, "context");
  require_complete(tables->engine, "engine");
  borrow_host();
}

void Subject::borrow_host() {
  const std::string name = "under-test";
  const std::string section = "backends." + name + ".";
  std::vector<SettingOverride> settings{{"cache.directory", sdk::to_text(scratch.path() / "cache")}};
  for (const auto& [key, value] : options.settings) settings.push_back({section + key, value});
  engine_.emplace(isolated(settings));
  engine_->register_backend(name, sdk::plugin_tables<open_stand_in>, Source::from_file(options.manifest).text);
  std::ignore = engine_->device(name);
  host_ = lent_host;
}

std::shared_ptr<tenon_backend> Subject::open() const {
  tenon_backend* backend = nullptr;
  check(tables->device->backend_open(host_, &backend));
  return {backend, tables->device->backend_close};
}

void check(tenon_error* error) {
  if (error == nullptr) return;
  if (error->struct_size < sizeof(tenon_error) || error->code == TENON_OK || error->code > TENON_KERNEL_FAULT ||
      error->message == nullptr || *error->message == '\0' || error->release == nullptr) {
    throw std::logic_error("an error needs its size, a known code, a message and a release function");
  }
  sdk::check(error);
}

}  // namespace tenon::conformance
