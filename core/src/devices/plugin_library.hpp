// Loading a plugin's library, and checking its tables.
#pragma once

#include <tenon/sdk/abi.h>

#include "base/text.hpp"

namespace tenon::detail {

struct PluginTables {
  tenon_device_table device;
  tenon_context_table context;
  tenon_engine_table engine;
};

/// The library stays mapped.
const tenon_plugin* load_plugin(const fs::path& library);
PluginTables checked_tables(const tenon_plugin* plugin);

}  // namespace tenon::detail
