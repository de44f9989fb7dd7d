#include "devices/host.hpp"

#include <tenon/protocol/wire.hpp>

namespace tenon::detail {
namespace {

const Host& self(const tenon_host* host) { return *static_cast<const Host*>(host); }

tenon_error* answer(tenon_artifact** artifact, const auto& make) noexcept {
  return sdk::guard([&] {
    try {
      *artifact = sdk::give(make());
    } catch (const Error& error) {
      throw sdk::Error(static_cast<tenon_code>(error.kind()), error.what());
    }
  });
}

void write_log(const tenon_host* host, tenon_log_level level, const char* message) {
  self(host).services->log.write(level, self(host).backend + ": " + message);
}

const char* find_setting(const tenon_host* host, const char* name, std::size_t index) {
  const auto found = self(host).settings.find(name);
  return found != self(host).settings.end() && index < found->second.size() ? found->second[index].c_str() : nullptr;
}

tenon_error* compile_source(const tenon_host* host, const tenon_compile_request* request, tenon_artifact** artifact) {
  return answer(artifact, [&] {
    return self(host).services->compiler.compile(sdk::from_abi(*request->source), sdk::target_of(*request),
                                                 {.outer = request->stop});
  });
}

tenon_error* through_cache(const tenon_host* host, const char* toolchain, const tenon_source* source, tenon_stop stop,
                           tenon_producer produce, void* user, tenon_artifact** artifact) {
  return answer(artifact, [&] {
    const std::string key = protocol::encode(self(host).backend, std::string(toolchain), sdk::from_abi(*source));
    return self(host).services->cache.get(key, {.outer = stop}, [&] {
      tenon_artifact* made = nullptr;
      check(produce(user, &made));
      return sdk::take(made);
    });
  });
}

}  // namespace

Host::Host(std::shared_ptr<Services> lent, const Manifest& manifest)
    : tenon_host{sizeof(tenon_host), write_log, find_setting, compile_source, through_cache},
      services(std::move(lent)),
      backend(manifest.info.name) {
  for (const auto& [name, declared] : manifest.settings) {
    settings[name] = services->configuration.list("backends." + backend + "." + name);
  }
}

}  // namespace tenon::detail
