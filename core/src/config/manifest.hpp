// What a plugin says about itself before it is loaded, and finding those statements.
#pragma once

#include <string>
#include <tenon/engine.hpp>
#include <vector>

#include "config/declaration.hpp"

namespace tenon::detail {

struct Manifest {
  PluginInfo info;       ///< Its status is not_loaded, or else failed or shadowed.
  Strings device_types;  ///< Empty: any.
  Declarations settings;

  [[nodiscard]] bool usable() const { return info.status == PluginStatus::not_loaded; }
};

/// For a backend that is linked into the application.
Manifest parse_manifest(const std::string& name, const std::string& text);
/// Empty if this host takes that major.
std::string abi_mismatch(std::int64_t major, const std::string& version);
/// In the order of the folders, then of the file names. A bad manifest is listed with its reason.
std::vector<Manifest> discover_plugins(const Strings& directories);

}  // namespace tenon::detail
