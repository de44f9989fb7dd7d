// One plugin of one engine, loaded when its devices are first needed.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "config/manifest.hpp"
#include "devices/device.hpp"

namespace tenon::detail {

class Backend {
 public:
  /// `linked` is the tables of a backend that has no library.
  Backend(Runtime& runtime, Manifest manifest, const tenon_plugin* linked = nullptr);

  [[nodiscard]] const std::string& name() const { return manifest_.info.name; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  [[nodiscard]] PluginInfo info() const;

  /// Loads the plugin. One that is not ready has none.
  std::vector<DeviceState*> devices();
  /// If loading failed, the next `devices` tries again. It does not wait for a load that is under way.
  void allow_retry() { may_load_ = true; }
  /// Keeps the backend open for as long as the result lives. It throws once the engine is closed.
  [[nodiscard]] std::shared_ptr<void> pin() const;
  void close();

 private:
  void try_load();
  void load();

  Runtime& runtime_;
  const Manifest manifest_;
  const tenon_plugin* linked_;
  mutable std::mutex mutex_;
  PluginInfo info_;
  std::atomic<bool> may_load_ = true;
  std::shared_ptr<tenon_backend> native_;
  std::deque<DeviceState> devices_;
};

}  // namespace tenon::detail
