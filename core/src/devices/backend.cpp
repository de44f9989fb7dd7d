#include "devices/backend.hpp"

#include <algorithm>

#include "base/handles.hpp"
#include "devices/exit.hpp"
#include "devices/runtime.hpp"

namespace tenon {
namespace detail {

Backend::Backend(Runtime& runtime, Manifest manifest, const tenon_plugin* linked)
    : runtime_(runtime), manifest_(std::move(manifest)), linked_(linked), info_(manifest_.info) {
  const std::string switch_key = "backends." + name() + ".enabled";
  if (manifest_.usable() && !runtime.services->configuration.flag(switch_key)) {
    info_.status = PluginStatus::disabled;
    info_.reason = switch_key + " is false in the configuration";
  }
}

PluginInfo Backend::info() const {
  const std::scoped_lock lock(mutex_);
  return info_;
}

std::vector<DeviceState*> Backend::devices() {
  runtime_.start();
  const std::scoped_lock lock(mutex_);
  const bool is_settled =
      !manifest_.usable() || info_.status == PluginStatus::ready || info_.status == PluginStatus::disabled;
  if (!is_settled && may_load_) try_load();
  std::vector<DeviceState*> all(devices_.size());
  std::ranges::transform(devices_, all.begin(), [](DeviceState& device) { return &device; });
  return all;
}

void Backend::try_load() {
  runtime_.check_open();
  const Log& log = runtime_.services->log;
  try {
    load();
    info_.status = PluginStatus::ready;
    info_.reason.clear();
    info_.device_count = devices_.size();
    log.write(TENON_LOG_INFO, std::format("{} has {} device(s)", name(), devices_.size()));
  } catch (const Error& error) {
    const bool absent = error.kind() == ErrorKind::unavailable;
    info_.status = absent ? PluginStatus::unavailable : PluginStatus::failed;
    if (std::exchange(info_.reason, error.what()) != error.what())
      log.write(absent ? TENON_LOG_INFO : TENON_LOG_WARN, name() + " is unavailable: " + info_.reason);
  }
  may_load_ = false;
}

void Backend::load() {
  const auto handlers = platform::preserve_signal_handlers();
  const PluginTables tables = checked_tables(linked_ != nullptr ? linked_ : load_plugin(to_path(info_.library)));
  const auto host = std::make_shared<Host>(runtime_.services, manifest_);
  tenon_backend* opened = nullptr;
  check(tables.device.backend_open(host.get(), &opened));
  auto native = own(opened, tables.device.backend_close, host);
  while (tenon_device* device = tables.device.device_at(opened, devices_.size())) {
    devices_.emplace_back(runtime_, *this, tables, device, devices_.size());
  }
  if (devices_.empty()) raise(ErrorKind::unavailable, "it has no device");
  native_ = std::move(native);
  settle_before_exit(runtime_.weak_from_this());
}

std::shared_ptr<void> Backend::pin() const {
  runtime_.check_open();
  const std::scoped_lock lock(mutex_);
  if (!native_) refuse("the engine is closed");
  return native_;
}

void Backend::close() {
  const std::scoped_lock lock(mutex_);
  native_.reset();
}

}  // namespace detail

std::string to_string(PluginStatus status) {
  return std::array{"not loaded", "ready", "disabled", "unavailable", "failed", "shadowed"}.at(
      static_cast<std::size_t>(status));
}

}  // namespace tenon
