#include "devices/plugin_library.hpp"

#include <boost/dll/shared_library.hpp>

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
  namespace dll = boost::dll;
  if (platform::is_truncated_library(library))
    raise(ErrorKind::internal, "{}: the file is truncated", to_text(library));
  // Destruction would unload it, under the feet of its driver's threads and exit handlers.
  alignas(dll::shared_library) std::array<std::byte, sizeof(dll::shared_library)> never_destroyed{};
  auto* loaded = new (never_destroyed.data()) dll::shared_library;
  try {
    loaded->load(library, dll::load_mode::rtld_now | dll::load_mode::rtld_local);
  } catch (const std::system_error& error) {
    // Boost wraps the loader's message, and adds the text of an errno that has nothing to do with it.
    constexpr std::string_view opening = "message: ";
    std::string_view message = error.what();
    if (const std::size_t at = message.find(opening); at != std::string_view::npos) {
      message = message.substr(0, message.rfind("): ")).substr(at + opening.size());
    }
    raise(ErrorKind::internal, "cannot load {}: {}", to_text(library), message);
  }
  if (!loaded->has(TENON_PLUGIN_ENTRY_SYMBOL)) {
    raise(ErrorKind::internal, "{} does not export " TENON_PLUGIN_ENTRY_SYMBOL, to_text(library));
  }
  using Entry = std::remove_pointer_t<tenon_plugin_entry_function>;
  return loaded->get<Entry>(TENON_PLUGIN_ENTRY_SYMBOL)(TENON_ABI_MAJOR, TENON_ABI_MINOR);
}

PluginTables checked_tables(const tenon_plugin* plugin) {
  if (plugin == nullptr) raise(ErrorKind::internal, "the plugin's entry point returned no tables");
  const tenon_plugin read = sdk::read_struct(*plugin);
  const std::string mismatch = abi_mismatch(read.abi_major, fmt::format("{}.{}", read.abi_major, read.abi_minor));
  if (!mismatch.empty()) raise({ErrorKind::internal, mismatch});
  return {checked(read.device, offsetof(tenon_device_table, device_extension), "device"),
          checked(read.context, offsetof(tenon_context_table, fence_destroy), "context"),
          checked(read.engine, offsetof(tenon_engine_table, queue_launch), "engine")};
}

}  // namespace tenon::detail
