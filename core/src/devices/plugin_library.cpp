#include "devices/plugin_library.hpp"

#include <tenon/sdk/library.hpp>

#include "base/platform.hpp"
#include "config/manifest.hpp"

namespace tenon::detail {
namespace {

/// `last` is the offset of the last function that the major's first minor had. Later ones may be null in the result.
template <class Table>
Table checked(const Table* table, std::size_t last, const char* name) {
  const std::size_t required = last + sizeof(void (*)());
  if (!sdk::is_complete(table, required)) {
    raise(ErrorKind::internal, "the plugin's {} table is missing, shorter than {} bytes, or lacks a function", name,
          required);
  }
  return sdk::read_struct(*table);
}

}  // namespace

const tenon_plugin* load_plugin(const fs::path& library) {
  if (platform::is_truncated_library(library))
    raise(ErrorKind::internal, "{}: the file is truncated", to_text(library));
  // Destruction would unload it, under the feet of its driver's threads and exit handlers.
  alignas(sdk::Library) std::array<std::byte, sizeof(sdk::Library)> never_destroyed{};
  std::string reason;
  const auto* loaded = new (never_destroyed.data()) sdk::Library(sdk::try_load(library, reason));
  if (!*loaded) raise(ErrorKind::internal, "cannot load {}: {}", to_text(library), reason);
  if (!loaded->has(TENON_PLUGIN_ENTRY_SYMBOL)) {
    raise(ErrorKind::internal, "{} does not export " TENON_PLUGIN_ENTRY_SYMBOL, to_text(library));
  }
  using Entry = std::remove_pointer_t<tenon_plugin_entry_function>;
  return loaded->get<Entry>(TENON_PLUGIN_ENTRY_SYMBOL)(TENON_ABI_MAJOR, TENON_ABI_MINOR);
}

PluginTables checked_tables(const tenon_plugin* plugin) {
  if (plugin == nullptr) raise(ErrorKind::internal, "the plugin's entry point returned no tables");
  const tenon_plugin read = sdk::read_struct(*plugin);
  const std::string mismatch = abi_mismatch(read.abi_major, std::format("{}.{}", read.abi_major, read.abi_minor));
  if (!mismatch.empty()) raise({ErrorKind::internal, mismatch});
  return {checked(read.device, offsetof(tenon_device_table, device_extension), "device"),
          checked(read.context, offsetof(tenon_context_table, fence_destroy), "context"),
          checked(read.engine, offsetof(tenon_engine_table, queue_launch), "engine")};
}

}  // namespace tenon::detail
