// What an engine lends to its plugins.
#pragma once

#include <tenon/sdk/abi.h>

#include <map>
#include <memory>
#include <string>

#include "base/log.hpp"
#include "compile/cache.hpp"
#include "compile/compiler_service.hpp"
#include "config/configuration.hpp"

namespace tenon::detail {

struct Services {
  explicit Services(const EngineOptions& options)
      : configuration(options), log(configuration.text("log.level"), options.log) {}

  Configuration configuration;
  Log log;
  Cache cache{configuration, log};
  CompilerService compiler{configuration, cache, log};
};

/// The services as one backend sees them.
struct Host : tenon_host {
  Host(std::shared_ptr<Services> lent, const Manifest& manifest);

  std::shared_ptr<Services> services;
  std::string backend;
  std::map<std::string, Strings, std::less<>> settings;
};

}  // namespace tenon::detail
