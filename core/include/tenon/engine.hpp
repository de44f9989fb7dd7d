// The entry point: devices, compiling, and running a kernel in one call.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <tenon/argument.hpp>
#include <tenon/configuration.hpp>
#include <tenon/context.hpp>
#include <tenon/device.hpp>
#include <tenon/kernel.hpp>
#include <utility>
#include <vector>

struct tenon_plugin;  // NOLINT(readability-identifier-naming): the C ABI names it

namespace tenon {

/// "0.1.0"
TENON_API std::string version();

enum class PluginStatus {
  not_loaded,   ///< Nothing has needed it yet.
  ready,        ///< It has devices.
  disabled,     ///< By the configuration.
  unavailable,  ///< It has no driver or no device.
  failed,       ///< Its manifest, its library or its driver is broken.
  shadowed      ///< An earlier manifest has its name.
};

/// "not loaded", "ready", and so on.
TENON_API std::string to_string(PluginStatus status);

struct PluginInfo {
  std::string name;
  std::string description;
  std::string manifest;
  std::string library;
  std::string abi;
  int rank = 0;
  PluginStatus status = PluginStatus::not_loaded;
  std::string reason;  ///< Why it is not ready.
  std::size_t device_count = 0;
};

struct CacheInfo {
  std::string directory;
  std::string problem;  ///< Why it is not in use. Empty if it is.
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
  std::uint64_t hits = 0;  ///< Of this engine.
  std::uint64_t misses = 0;
};

struct RuntimeInfo {
  std::string version;
  std::string abi;
  std::string compiler;  ///< The worker program. Empty where it is not installed.
  std::vector<std::string> backends;
  std::string default_backend;  ///< Empty where there is no device.
  std::string default_device;
  std::size_t device_count = 0;    ///< A device seen through two backends counts once, here and below.
  std::uint64_t memory_bytes = 0;  ///< Memory that devices share with the host counts once.
};

/// See LaunchOptions and QueueOptions.
struct ExecuteOptions {
  Range global;
  Range local;
  Range offset;
  std::size_t shared_bytes = 0;
  std::string device;  ///< A selector. Empty: the device of a buffer among the arguments, else the default one.
  Priority priority = Priority::normal;
  bool profiling = false;
  std::optional<std::chrono::nanoseconds> timeout;
  std::stop_token stop;
};

struct Execution {
  Device device;
  std::optional<std::chrono::nanoseconds> kernel_time;  ///< With profiling.
};

/// Making one reads the configuration and the manifests. A plugin loads when its backend is first needed. The futures
/// that it returns wait when they are destroyed.
class TENON_API Engine : public Handle<detail::EngineState> {
 public:
  Engine();
  explicit Engine(const EngineOptions& options);

  /// Best first. It loads every enabled plugin.
  [[nodiscard]] std::vector<Device> devices(const std::stop_token& stop = {}) const;
  [[nodiscard]] std::future<std::vector<Device>> devices_async(std::stop_token stop = {}) const;
  /// By selector or name; empty means the default. It throws Unavailable, with the reason.
  [[nodiscard]] Device device(const std::string& selector = {}) const;
  [[nodiscard]] std::optional<Device> find_device(const std::string& selector) const;
  [[nodiscard]] std::optional<Device> cpu_device() const;
  [[nodiscard]] std::optional<Device> primary_gpu() const;
  /// Those that have a device.
  [[nodiscard]] std::vector<std::string> available_backends() const;
  [[nodiscard]] std::string default_backend() const { return device().info().backend; }
  [[nodiscard]] RuntimeInfo info() const;

  /// Adds a backend that is linked into the application. The tables live as long as the engine. `manifest` is YAML
  /// with the optional keys of a manifest, such as `rank` and `settings`.
  void register_backend(const std::string& name, const tenon_plugin& plugin, const std::string& manifest = {}) const;
  /// Makes `name`, or else the device's own name, a selector for it.
  void register_device(const Device& device, const std::string& name = {}) const;

  /// The engine's own context on a device, which `compile` and `execute` use. With no selector, the thread's current
  /// context comes first.
  [[nodiscard]] Context context(const std::string& selector = {}) const;
  [[nodiscard]] Context context(const Device& device) const;

  [[nodiscard]] Program build(const Source& source, const CompileOptions& options = {}) const;
  [[nodiscard]] Kernel compile(const Source& source, const CompileOptions& options = {}) const;
  [[nodiscard]] std::future<Kernel> compile_async(Source source, CompileOptions options = {}) const;
  /// Waits until the compiler worker has nothing to do, as before a measurement. A backend may be compiling a kernel
  /// again in the background, for the launches that it has seen.
  void wait_for_compiles(const std::stop_token& stop = {}) const;

  /// Launches and waits. Host memory goes in, and comes back unless it or its parameter is const. Even when it is
  /// cancelled, it returns only once nothing can touch that memory.
  template <class... Args>
    requires detail::Pack<Args...>
  Execution execute(const Kernel& kernel, const ExecuteOptions& options, Args&&... arguments) const {
    const std::array<detail::ArgumentView, sizeof...(Args)> views{detail::view_of(arguments)...};
    return execute_views(kernel, options, views);
  }
  Execution execute(const Kernel& kernel, const ExecuteOptions& options, const Arguments& arguments) const;

  /// Owns its arguments, except host memory passed as an lvalue, which it borrows until the future is ready.
  template <class... Args>
    requires detail::Pack<Args...>
  [[nodiscard]] std::future<Execution> execute_async(Kernel kernel, ExecuteOptions options, Args&&... arguments) const {
    return execute_async(std::move(kernel), std::move(options), Arguments{Argument(std::forward<Args>(arguments))...});
  }
  [[nodiscard]] std::future<Execution> execute_async(Kernel kernel, ExecuteOptions options, Arguments arguments) const;

  /// Context::synchronize for every context on its devices.
  void synchronize(const std::stop_token& stop = {}) const;
  [[nodiscard]] std::future<void> synchronize_async(std::stop_token stop = {}) const;

  /// Every manifest found, best first. It loads nothing.
  [[nodiscard]] std::vector<PluginInfo> plugins() const;
  /// Loads one plugin, unless it is disabled, and tells how that went.
  [[nodiscard]] PluginInfo probe(const std::string& name) const;
  /// The folders that were searched for manifests, in order.
  [[nodiscard]] std::vector<std::string> plugin_directories() const;
  /// Every setting, sorted by key.
  [[nodiscard]] std::vector<Setting> configuration() const;
  [[nodiscard]] CacheInfo cache_info() const;
  void clear_cache() const;

  /// Closes every context on its devices, its backends and its trace. Any later use is an error.
  void close() const;
  [[nodiscard]] std::future<void> close_async() const;
  [[nodiscard]] bool is_closed() const;

 private:
  Execution execute_views(const Kernel& kernel, const ExecuteOptions& options,
                          std::span<const detail::ArgumentView> arguments) const;
};

}  // namespace tenon
