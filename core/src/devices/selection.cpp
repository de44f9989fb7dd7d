#include "devices/selection.hpp"

#include <algorithm>

namespace tenon::detail {
namespace {

using Devices = std::vector<DeviceState*>;

constexpr std::array type_order{DeviceType::gpu, DeviceType::cpu, DeviceType::accelerator};

/// By rank, except that a backend made for the CPU alone comes before others that also reach it.
std::vector<Backend*> backends_for(const Runtime& runtime, DeviceType type) {
  std::vector<Backend*> backends = runtime.backends();
  std::erase_if(backends, [&](const Backend* backend) {
    const Strings& types = backend->manifest().device_types;
    return !types.empty() && !std::ranges::contains(types, to_string(type));
  });
  if (type != DeviceType::cpu) return backends;
  std::vector<Backend*> first;
  std::vector<Backend*> rest;
  for (Backend* backend : backends) (backend->manifest().device_types.size() == 1 ? first : rest).push_back(backend);
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

Devices devices_where(Backend& backend, const auto& matches) {
  Devices found = backend.devices();
  std::erase_if(found, [&](const DeviceState* device) { return !matches(device->info); });
  return found;
}

Devices devices_of_type(Backend& backend, DeviceType type) {
  return devices_where(backend, [&](const DeviceInfo& info) { return info.type == type; });
}

/// The innermost launcher comes first: torchrun and mpirun both run under Slurm.
std::size_t local_rank() {
  for (const char* name : {"LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    const std::string value = platform::variable(name);
    if (value.empty()) continue;
    const auto rank = parse_integer(trim(value));
    if (!rank || *rank < 0) raise(ErrorKind::configuration, "{} is '{}', which is not a rank", name, value);
    return static_cast<std::size_t>(*rank);
  }
  return 0;
}

Devices matching(Backend& backend, const std::string& qualifier) {
  for (const DeviceType type : type_order) {
    Devices devices = devices_of_type(backend, type);
    if (qualifier == to_string(type) || (qualifier.empty() && !devices.empty())) return devices;
    if (qualifier == "local_rank" && !devices.empty()) return {devices[local_rank() % devices.size()]};
  }
  const auto index = parse_integer(qualifier);
  return devices_where(backend, [&](const DeviceInfo& info) {
    return index ? std::cmp_equal(*index, info.index) : lower_case(info.name).contains(qualifier);
  });
}

std::string absences(const Runtime& runtime, const std::vector<Backend*>& tried) {
  if (runtime.backends().empty()) {
    return ": no plugin was found in " + join(runtime.services->configuration.plugin_directories) +
           "; install tenon-plugin-cpu, tenon-plugin-cuda or tenon-plugin-opencl";
  }
  std::string text;
  for (const Backend* backend : tried) {
    const PluginInfo info = backend->info();
    text += std::format("\n  {}: {}", info.name, info.reason.empty() ? "it has none" : info.reason);
  }
  return text;
}

DeviceState& select_in_backend(const Runtime& runtime, const std::string& name, const std::string& qualifier) {
  Backend* backend = runtime.find_backend(name);
  if (backend == nullptr) {
    Strings names;
    for (const Backend* known : runtime.backends()) names.push_back(known->name());
    raise(ErrorKind::unavailable, "{} is unavailable: no plugin of that name is installed{}", name,
          names.empty() ? absences(runtime, {}) : suggestion(name, names));
  }
  if (backend->devices().empty()) raise(ErrorKind::unavailable, "{} is unavailable: {}", name, backend->info().reason);
  if (const Devices found = matching(*backend, qualifier); !found.empty()) return *found.front();
  Strings present;
  for (const DeviceState* device : backend->devices()) {
    present.push_back(std::format("{} ({}, {})", device->info.id, device->info.name, to_string(device->info.type)));
  }
  raise(ErrorKind::unavailable, "{}:{} is unavailable: {} has only {}", name, qualifier, name, join(present));
}

}  // namespace

std::vector<DeviceState*> ranked_devices(const Runtime& runtime, const Stop& stop) {
  Devices ranked;
  for (const DeviceType type : type_order) {
    for (Backend* backend : backends_for(runtime, type)) {
      stop.check("listing the devices");
      ranked.append_range(devices_of_type(*backend, type));
    }
  }
  return ranked;
}

DeviceState* best_device(const Runtime& runtime, DeviceType type) {
  for (Backend* backend : backends_for(runtime, type)) {
    if (const Devices found = devices_of_type(*backend, type); !found.empty()) return found.front();
  }
  return nullptr;
}

DeviceState& select_device(const Runtime& runtime, const std::string& selector) {
  for (Backend* backend : runtime.backends()) backend->allow_retry();
  const std::string text = lower_case(trim(selector));
  if (text.empty()) {
    for (const DeviceType type : type_order) {
      if (DeviceState* device = best_device(runtime, type)) return *device;
    }
    raise(ErrorKind::unavailable, "there is no device{}", absences(runtime, runtime.backends()));
  }
  if (text == "gpu") {
    if (DeviceState* device = best_device(runtime, DeviceType::gpu)) return *device;
    raise(ErrorKind::unavailable, "there is no GPU{}", absences(runtime, backends_for(runtime, DeviceType::gpu)));
  }
  const std::size_t colon = text.find(':');
  const std::string name(trim(text.substr(0, colon)));
  const std::string qualifier(colon == std::string::npos ? "" : trim(text.substr(colon + 1)));
  if (name.empty() || (colon != std::string::npos && qualifier.empty())) {
    refuse("'{}' is not a device selector; write one such as cpu, cuda:0, opencl:gpu or gpu", selector);
  }
  return select_in_backend(runtime, name, qualifier);
}

}  // namespace tenon::detail
