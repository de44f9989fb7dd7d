// From what the application gives to what a plugin builds.
#pragma once

#include <tenon/sdk/source.hpp>
#include <tenon/source.hpp>

#include "base/stop.hpp"

namespace tenon::detail {

/// All that a build for any device needs.
struct Recipe {
  sdk::Source source;
  std::chrono::nanoseconds timeout;
  bool large_shared_memory;
};

/// Checks the source, tells its language, and fills in the defaults of the device's engine.
Recipe make_recipe(const Source& source, const CompileOptions& options, const DeviceState& device);

}  // namespace tenon::detail
