#include <tenon/sdk/plugin.hpp>

#include "device.hpp"

namespace {

tenon::sdk::Devices open_devices(tenon::sdk::Host host) {
  tenon::sdk::Devices devices;
  devices.push_back(std::make_unique<tenon::cpu::Device>(host));
  return devices;
}

}  // namespace

TENON_PLUGIN(open_devices)
