// Finds the devices of every platform.

#include <cstdlib>
#include <map>
#include <tenon/sdk/plugin.hpp>

#include "device.hpp"

namespace tenon::opencl {
namespace {

/// Some versions of Khronos' loader split this list in place, which would leave child processes its first driver alone.
cl_int count_platforms(cl_uint& count) {
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string before = drivers != nullptr ? drivers : "";
  const cl_int status = cl().get_platforms.unchecked(0, nullptr, &count);
  if (drivers != nullptr && before != drivers) before.copy(drivers, before.size());
  return status;
}

/// By name, since the loader's own order follows that of a directory.
std::multimap<std::string, cl_platform_id> list_platforms() {
  cl_uint count = 0;
  const cl_int status = count_platforms(count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    throw sdk::Error(TENON_UNAVAILABLE,
                     "no OpenCL platform is registered; install your device's OpenCL driver, or pocl-opencl-icd");
  }
  check(status, cl().get_platforms.name);
  std::vector<cl_platform_id> ids(count);
  cl().get_platforms(count, ids.data(), nullptr);
  std::multimap<std::string, cl_platform_id> platforms;
  for (cl_platform_id id : ids) {
    platforms.emplace(query<std::string>(cl().platform_info, id, CL_PLATFORM_NAME) + " (" +
                          query<std::string>(cl().platform_info, id, CL_PLATFORM_VERSION) + ")",
                      id);
  }
  return platforms;
}

std::vector<cl_device_id> list_devices(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = cl().get_devices.unchecked(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) return {};
  check(status, cl().get_devices.name);
  std::vector<cl_device_id> ids(count);
  if (count != 0) cl().get_devices(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
  return ids;
}

sdk::Devices open_devices(sdk::Host host) {
  // Drivers start on the first listing, and PoCL shows a second thread no device meanwhile.
  static std::mutex starting;
  const std::scoped_lock lock(starting);

  sdk::Devices devices;
  std::ptrdiff_t gpus = 0;
  std::string tried;
  for (const auto& [name, platform] : list_platforms()) {
    tried += (tried.empty() ? "" : ", ") + name;
    try {
      for (cl_device_id id : list_devices(platform)) {
        auto device = std::make_unique<Device>(host, platform, id);
        const auto place = device->info().type == TENON_DEVICE_GPU ? devices.begin() + gpus++ : devices.end();
        devices.insert(place, std::move(device));
      }
    } catch (const sdk::Error& error) {
      host.log(TENON_LOG_WARN, "the OpenCL platform " + name + " is failing: " + error.what());
    }
  }
  if (devices.empty()) throw sdk::Error(TENON_UNAVAILABLE, "no OpenCL platform has a working device; tried " + tried);
  return devices;
}

}  // namespace
}  // namespace tenon::opencl

TENON_PLUGIN(tenon::opencl::open_devices)
