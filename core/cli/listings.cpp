// The commands that only ask the engine.
#include <tenon/error.hpp>

#include <print>
#include "commands.hpp"
#include "support.hpp"

namespace tenon::cli {

Outcome list_devices() {
  const Engine engine;
  Device chosen;
  try {
    chosen = engine.device();
  } catch (const Unavailable& error) {
    std::println(stderr, "tenon: {}", error.what());
  }
  DeviceList list;
  for (const Device& device : engine.devices()) {
    list.devices.push_back({device.info(), device.free_memory(), device == chosen});
  }
  return {list};
}

Outcome list_plugins() {
  const Engine engine;
  PluginList list{engine.plugins()};
  for (PluginInfo& plugin : list.plugins) {
    if (plugin.status == PluginStatus::not_loaded) plugin = engine.probe(plugin.name);
  }
  if (list.plugins.empty()) std::println(stderr, "tenon: no plugin is installed; `tenon doctor` tells how to get one");
  return {list};
}

Outcome list_settings() { return {SettingList{Engine().configuration()}}; }

Outcome check_file(const std::string& file) { return {CheckedFile{file, check_configuration(file)}}; }

Outcome show_cache() { return {CacheReport{Engine().cache_info()}}; }

Outcome clear_cache() {
  const Engine engine;
  const std::uint64_t before = engine.cache_info().entries;
  engine.clear_cache();
  const CacheInfo after = engine.cache_info();
  return {CacheReport{after, before - std::min(before, after.entries)}};
}

}  // namespace tenon::cli
