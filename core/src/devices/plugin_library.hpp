// Loading a plugin's library, and checking its tables.
#pragma once

#include <tenon/sdk/abi.h>

#include <array>
#include <cstring>

#include "base/text.hpp"

namespace tenon::detail {

struct PluginTables {
  tenon_device_table device;
  tenon_context_table context;
  tenon_engine_table engine;
};

/// Whether a table is long enough and has all its functions.
template <class Table>
bool is_complete(const Table* table) {
  if (table == nullptr || table->struct_size < sizeof(Table)) return false;
  std::array<void (*)(), sizeof(Table) / sizeof(void (*)())> slots{};
  std::memcpy(static_cast<void*>(slots.data()), table, sizeof(Table));
  for (std::size_t index = 1; index < slots.size(); ++index) {
    if (slots[index] == nullptr) return false;
  }
  return true;
}

/// The library stays mapped.
const tenon_plugin* load_plugin(const fs::path& library);
PluginTables checked_tables(const tenon_plugin* plugin);

}  // namespace tenon::detail
