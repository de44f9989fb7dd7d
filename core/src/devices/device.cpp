#include "devices/device.hpp"

#include <algorithm>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "devices/runtime.hpp"

namespace tenon {
namespace detail {
namespace {

Extensions find_extensions(const tenon_device_table& table, tenon_device* device) {
  Extensions found{};
  const auto find = [&]<class Table>(const Table*& slot, const char* name) {
    const auto* offered = static_cast<const Table*>(table.device_extension(device, name));
    if (sdk::is_complete(offered)) slot = offered;
  };
  find(found.views, TENON_EXTENSION_VIEWS);
  find(found.memory_status, TENON_EXTENSION_MEMORY_STATUS);
  find(found.timing, TENON_EXTENSION_TIMING);
  find(found.fill, TENON_EXTENSION_FILL);
  find(found.pitched, TENON_EXTENSION_PITCHED);
  find(found.peer, TENON_EXTENSION_PEER);
  find(found.pinned, TENON_EXTENSION_PINNED);
  find(found.map, TENON_EXTENSION_MAP);
  find(found.graphs, TENON_EXTENSION_GRAPHS);
  find(found.interop, TENON_EXTENSION_INTEROP);
  find(found.large_local, TENON_EXTENSION_LARGE_LOCAL);
  find(found.variables, TENON_EXTENSION_VARIABLES);
  return found;
}

std::string format_uuid(std::span<const std::uint8_t> bytes) {
  if (std::ranges::count(bytes, 0) == std::ssize(bytes)) return {};
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    text += std::format("{}{:02x}", at >= 4 && at <= 10 && at % 2 == 0 ? "-" : "", bytes[at]);
  }
  return text;
}

DeviceInfo describe(const std::string& backend, std::size_t index, const tenon_device_info& abi) {
  const auto text = [](const char* value) { return value == nullptr ? "" : value; };
  const auto can = [&](std::uint32_t capability) { return (abi.capabilities & capability) != 0; };
  DeviceInfo info{.id = std::format("{}:{}", backend, index),
                  .backend = backend,
                  .index = index,
                  .type = static_cast<DeviceType>(std::min<tenon_device_type>(abi.type, TENON_DEVICE_ACCELERATOR)),
                  .name = text(abi.name),
                  .vendor = text(abi.vendor),
                  .driver = text(abi.driver),
                  .architecture = text(abi.architecture),
                  .uuid = format_uuid(abi.uuid),
                  .extensions = sdk::from_abi(abi.extensions),
                  .fp16 = can(TENON_CAPABILITY_FP16),
                  .fp64 = can(TENON_CAPABILITY_FP64),
                  .atomics_64 = can(TENON_CAPABILITY_ATOMICS_64),
                  .shares_host_memory = can(TENON_CAPABILITY_SHARES_HOST_MEMORY),
                  .can_check = can(TENON_CAPABILITY_CHECKED),
                  .compute_units = abi.compute_units,
                  .clock_mhz = abi.clock_mhz,
                  .warp_width = abi.warp_width,
                  .max_group_size = abi.max_group_size,
                  .max_local = std::to_array(abi.max_local),
                  .memory_bytes = abi.memory_bytes,
                  .max_allocation_bytes = abi.max_allocation_bytes,
                  .local_memory_bytes = abi.local_memory_bytes,
                  .large_local_memory_bytes = abi.local_memory_bytes};
  for (tenon_language language = 0; language <= TENON_LANGUAGE_NATIVE; ++language) {
    if ((abi.languages >> language & 1) != 0) info.languages.push_back(static_cast<Language>(language));
  }
  return info;
}

}  // namespace

DeviceState::DeviceState(Runtime& engine, Backend& owner, const PluginTables& plugin, tenon_device* device,
                         std::size_t index)
    : runtime(engine),
      backend(owner),
      tables(plugin),
      native(device),
      extensions(find_extensions(plugin.device, device)),
      info(describe(owner.name(), index, sdk::read_struct(*plugin.device.device_info(device)))) {
  if (extensions.large_local != nullptr) info.large_local_memory_bytes = extensions.large_local->device_limit(device);
}

Device DeviceState::handle() {
  return Handles::make<Device>(std::shared_ptr<DeviceState>(runtime.shared_from_this(), this));
}

const tenon_interop_table& DeviceState::interop() const {
  if (extensions.interop == nullptr)
    raise(ErrorKind::unsupported, "{} has no native handles to import or export", info.id);
  return *extensions.interop;
}

}  // namespace detail

using detail::state;

std::string to_string(DeviceType type) {
  return std::array{"cpu", "gpu", "accelerator"}.at(static_cast<std::size_t>(type));
}

const DeviceInfo& Device::info() const { return state(*this).info; }

std::optional<std::uint64_t> Device::free_memory() const {
  const detail::DeviceState& device = state(*this);
  const auto backend = device.backend.pin();
  const auto* status = device.extensions.memory_status;
  std::uint64_t bytes = 0;
  if (status == nullptr || !detail::supported(status->free_bytes(device.native, &bytes))) return std::nullopt;
  return bytes;
}

Context Device::create_context() const { return detail::ContextState::create(*this, std::nullopt); }
Context Device::import_context(NativeHandle context) const { return detail::ContextState::create(*this, context); }

NativeHandle Device::native() const {
  const auto backend = state(*this).backend.pin();
  return state(*this).interop().device_export(state(*this).native);
}

const void* Device::extension(const std::string& name) const {
  const auto backend = state(*this).backend.pin();
  return state(*this).tables.device.device_extension(state(*this).native, name.c_str());
}

NativeHandle Device::plugin_handle() const {
  state(*this).runtime.check_open();
  return state(*this).native;
}

}  // namespace tenon
