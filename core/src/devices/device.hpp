// One device of a loaded backend, with the tables that reach it.
#pragma once

#include <tenon/sdk/abi.h>

#include <tenon/device.hpp>

#include "devices/plugin_library.hpp"

namespace tenon::detail {

class Backend;
class Runtime;

/// Those that the device lacks are null.
struct Extensions {
  const tenon_views_table* views;
  const tenon_memory_status_table* memory_status;
  const tenon_timing_table* timing;
  const tenon_fill_table* fill;
  const tenon_pitched_table* pitched;
  const tenon_peer_table* peer;
  const tenon_pinned_table* pinned;
  const tenon_map_table* map;
  const tenon_graphs_table* graphs;
  const tenon_interop_table* interop;
  const tenon_large_local_table* large_local;
  const tenon_variables_table* variables;
};

/// Lives as long as its runtime, which a Device handle owns a share of.
class DeviceState {
 public:
  DeviceState(Runtime& engine, Backend& owner, const PluginTables& plugin, tenon_device* device, std::size_t index);

  [[nodiscard]] Device handle();
  /// Throws Unsupported where there is none.
  [[nodiscard]] const tenon_interop_table& interop() const;

  Runtime& runtime;
  Backend& backend;
  const PluginTables tables;
  tenon_device* const native;
  const Extensions extensions;
  DeviceInfo info;
};

}  // namespace tenon::detail
