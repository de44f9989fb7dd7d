#include <algorithm>
#include <map>
#include <set>
#include <tenon/engine.hpp>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "devices/runtime.hpp"
#include "devices/selection.hpp"

namespace tenon {
namespace detail {

/// What only the Engine handle needs. These things refer to the runtime, so it cannot hold them itself.
class EngineState {
 public:
  explicit EngineState(const EngineOptions& options) : runtime(Runtime::create(options)) {}

  Device device(const std::string& selector) {
    runtime->check_open();
    std::unique_lock lock(mutex_);
    if (const auto known = selected_.find(selector); known != selected_.end()) return known->second;
    const auto named = registered_.find(lower_case(trim(selector)));
    if (named != registered_.end()) return named->second;
    lock.unlock();
    const Device found = trim(selector).empty() ? default_device() : select_device(*runtime, selector).handle();
    lock.lock();
    if (selected_.size() >= max_remembered) selected_.clear();
    return selected_[selector] = found;
  }

  Context context(const Device& device) {
    runtime->check_open();
    const std::scoped_lock lock(contexts_mutex_);
    Context& context = contexts_[&state(device)];
    if (!context || context.is_closed()) context = device.create_context();
    return context;
  }

  /// Those of the runtime, and its own on the devices of other engines.
  std::vector<Context> contexts() {
    std::vector<Context> all;
    for (const auto& context : runtime->contexts()) all.push_back(context->handle());
    const std::scoped_lock lock(contexts_mutex_);
    for (const auto& [device, context] : contexts_) {
      if (context && &device->runtime != runtime.get()) all.push_back(context);
    }
    return all;
  }

  void register_device(const Device& device, const std::string& name) {
    const std::string key = lower_case(trim(name));
    if (key.empty() || key == "gpu" || runtime->find_backend(key.substr(0, key.find(':'))) != nullptr) {
      refuse("'{}' cannot name a device: it is empty, or a selector already", name);
    }
    const std::scoped_lock lock(mutex_);
    if (registered_.emplace(key, device).first->second != device)
      refuse("another device has the name '{}' already", name);
    selected_.clear();
  }

  /// The registered devices that no backend of this engine lists.
  std::vector<Device> foreign_devices() {
    const std::scoped_lock lock(mutex_);
    std::vector<Device> devices;
    for (const auto& [name, device] : registered_) {
      if (&state(device).runtime != runtime.get() && !std::ranges::contains(devices, device)) devices.push_back(device);
    }
    return devices;
  }

  void forget_selections() {
    const std::scoped_lock lock(mutex_);
    selected_.clear();
  }

  const std::shared_ptr<Runtime> runtime;

 private:
  static constexpr std::size_t max_remembered = 256;

  Device default_device() {
    const Strings preferred = runtime->services->configuration.list("default_device");
    if (preferred.empty()) return select_device(*runtime, "").handle();
    Strings reasons;
    for (const std::string& selector : preferred) {
      try {
        return trim(selector).empty() ? select_device(*runtime, "").handle() : device(selector);
      } catch (const Unavailable& error) {
        reasons.emplace_back(error.what());
      }
    }
    raise(ErrorKind::unavailable, "no device of default_device ({}) is available:\n  {}", join(preferred),
          join(reasons, "\n  "));
  }

  std::mutex mutex_;
  std::map<std::string, Device> selected_;
  std::map<std::string, Device> registered_;
  std::mutex contexts_mutex_;
  std::map<const DeviceState*, Context> contexts_;
};

namespace {

Runtime& open_runtime(const Engine& engine) {
  Runtime& runtime = *state(engine).runtime;
  runtime.check_open();
  return runtime;
}

std::optional<Device> best_of_type(const Engine& engine, DeviceType type) {
  DeviceState* device = best_device(open_runtime(engine), type);
  return device == nullptr ? std::nullopt : std::optional(device->handle());
}

}  // namespace
}  // namespace detail

using detail::open_runtime;
using detail::state;

std::string version() { return TENON_VERSION; }

Engine::Engine() : Engine(EngineOptions()) {}
Engine::Engine(const EngineOptions& options) {
  detail::Handles::assign(*this, std::make_shared<detail::EngineState>(options));
}

std::vector<Device> Engine::devices(const std::stop_token& stop) const {
  std::vector<Device> all;
  for (detail::DeviceState* device : detail::ranked_devices(open_runtime(*this), {stop}))
    all.push_back(device->handle());
  all.append_range(state(*this).foreign_devices());
  return all;
}

std::future<std::vector<Device>> Engine::devices_async(std::stop_token stop) const {
  return std::async(std::launch::async, &Engine::devices, *this, std::move(stop));
}

Device Engine::device(const std::string& selector) const { return state(*this).device(selector); }

std::optional<Device> Engine::find_device(const std::string& selector) const {
  open_runtime(*this);
  try {
    return device(selector);
  } catch (const Unavailable&) {
    return std::nullopt;
  }
}

std::optional<Device> Engine::cpu_device() const { return detail::best_of_type(*this, DeviceType::cpu); }
std::optional<Device> Engine::primary_gpu() const { return detail::best_of_type(*this, DeviceType::gpu); }

std::vector<std::string> Engine::available_backends() const {
  std::vector<std::string> names;
  for (const Device& device : devices()) {
    if (!std::ranges::contains(names, device.info().backend)) names.push_back(device.info().backend);
  }
  return names;
}

RuntimeInfo Engine::info() const {
  RuntimeInfo summary{version(), std::format("{}.{}", TENON_ABI_MAJOR, TENON_ABI_MINOR),
                      open_runtime(*this).services->compiler.program(), available_backends()};
  if (const auto preferred = find_device("")) {
    summary.default_backend = preferred->info().backend;
    summary.default_device = preferred->id();
  }
  std::set<std::string> seen;
  std::uint64_t host_bytes = 0;
  for (const Device& device : devices()) {
    const DeviceInfo& info = device.info();
    if (!seen.insert(info.type == DeviceType::cpu ? "host" : info.uuid.empty() ? info.id : info.uuid).second) continue;
    ++summary.device_count;
    if (info.shares_host_memory) {
      host_bytes = std::max(host_bytes, info.memory_bytes);
    } else {
      summary.memory_bytes += info.memory_bytes;
    }
  }
  summary.memory_bytes += host_bytes;
  return summary;
}

void Engine::register_backend(const std::string& name, const tenon_plugin& plugin, const std::string& manifest) const {
  detail::Manifest parsed = detail::parse_manifest(name, manifest);
  parsed.info.abi = std::format("{}.{}", plugin.abi_major, plugin.abi_minor);
  open_runtime(*this).add_backend(std::move(parsed), plugin);
  state(*this).forget_selections();
}

void Engine::register_device(const Device& device, const std::string& name) const {
  state(*this).register_device(device, name.empty() ? device.info().name : name);
}

Context Engine::context(const std::string& selector) const {
  if (const auto current = selector.empty() ? detail::platform::current_context().lock() : nullptr;
      current && &current->device.runtime == state(*this).runtime.get() && !current->keeper->closed()) {
    return current->handle();
  }
  return context(device(selector));
}

Context Engine::context(const Device& device) const { return state(*this).context(device); }

Program Engine::build(const Source& source, const CompileOptions& options) const {
  return context(options.device.empty() ? open_runtime(*this).compile_defaults.device : options.device)
      .build(source, options);
}

Kernel Engine::compile(const Source& source, const CompileOptions& options) const {
  return context(options.device.empty() ? open_runtime(*this).compile_defaults.device : options.device)
      .compile(source, options);
}

std::future<Kernel> Engine::compile_async(Source source, CompileOptions options) const {
  return detail::async_in_current_context(
      [engine = *this, what = std::move(source), how = std::move(options)] { return engine.compile(what, how); });
}

void Engine::wait_for_compiles(const std::stop_token& stop) const {
  open_runtime(*this).services->compiler.wait_until_idle({stop});
}

void Engine::synchronize(const std::stop_token& stop) const {
  open_runtime(*this);
  std::vector<std::shared_ptr<detail::Lane>> lanes;
  for (const Context& context : state(*this).contexts()) lanes.append_range(state(context).keeper->lanes());
  detail::finish_all(lanes, {stop});
}

std::future<void> Engine::synchronize_async(std::stop_token stop) const {
  return std::async(std::launch::async, &Engine::synchronize, *this, std::move(stop));
}

std::vector<PluginInfo> Engine::plugins() const {
  std::vector<PluginInfo> all;
  for (const detail::Backend* backend : open_runtime(*this).backends()) all.push_back(backend->info());
  return all;
}

PluginInfo Engine::probe(const std::string& name) const {
  detail::Backend* backend = open_runtime(*this).find_backend(name);
  if (backend == nullptr) detail::raise(ErrorKind::unavailable, "no plugin '{}' is installed", name);
  backend->allow_retry();
  backend->devices();
  return backend->info();
}

std::vector<std::string> Engine::plugin_directories() const {
  return open_runtime(*this).services->configuration.plugin_directories;
}
std::vector<Setting> Engine::configuration() const { return open_runtime(*this).services->configuration.all(); }
CacheInfo Engine::cache_info() const { return open_runtime(*this).services->cache.info(); }
void Engine::clear_cache() const { open_runtime(*this).services->cache.clear(); }

void Engine::close() const {
  if (state(*this).runtime->forked()) return;
  for (const Context& context : state(*this).contexts()) context.close();
  state(*this).runtime->close();
}

std::future<void> Engine::close_async() const { return std::async(std::launch::async, &Engine::close, *this); }

bool Engine::is_closed() const { return state(*this).runtime->closed(); }

}  // namespace tenon
