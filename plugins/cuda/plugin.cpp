// Starts the driver, and finds the devices that the settings name.
#include <algorithm>
#include <numeric>
#include <tenon/sdk/plugin.hpp>

#include "device.hpp"

namespace tenon::cuda {
namespace {

std::vector<int> choose_ordinals(const sdk::Host& host, int count) {
  std::vector<int> ordinals;
  for (const std::string& text : host.list_setting("devices")) {
    const long long ordinal = std::stoll(text);
    const std::string subject = "backends.cuda.devices names device " + text;
    if (ordinal < 0 || ordinal >= count) {
      throw sdk::Error(TENON_CONFIGURATION, subject + ", but the driver has only 0 to " + std::to_string(count - 1));
    }
    if (std::ranges::contains(ordinals, ordinal)) throw sdk::Error(TENON_CONFIGURATION, subject + " twice");
    ordinals.push_back(static_cast<int>(ordinal));
  }
  if (ordinals.empty()) {
    ordinals.resize(count);
    std::iota(ordinals.begin(), ordinals.end(), 0);
  }
  return ordinals;
}

sdk::Devices open_devices(sdk::Host host) {
  if (cu().init.unchecked == nullptr) {
    throw sdk::Error(TENON_UNAVAILABLE,
                     "the CUDA library that was found is a stub for linking; install the NVIDIA driver");
  }
  const CUresult status = cu().init.unchecked(0);
  if (status != CUDA_ERROR_NO_DEVICE) check(status, cu().init.name);
  const int count = status == CUDA_SUCCESS ? cu().device_count.get<int>() : 0;
  if (count == 0) {
    throw sdk::Error(TENON_UNAVAILABLE, "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  sdk::Devices devices;
  for (const int ordinal : choose_ordinals(host, count)) devices.push_back(std::make_unique<Device>(host, ordinal));
  return devices;
}

}  // namespace
}  // namespace tenon::cuda

TENON_PLUGIN(tenon::cuda::open_devices)
