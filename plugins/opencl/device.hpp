#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <tenon/sdk/extensions.hpp>
#include <tenon/sdk/waiting.hpp>
#include <vector>

#include "driver.hpp"

namespace tenon::opencl {

class Device final : public sdk::Device {
 public:
  Device(sdk::Host services, cl_platform_id its_platform, cl_device_id its_id);

  std::unique_ptr<sdk::Context> create_context() override;
  std::unique_ptr<sdk::Context> import_context(tenon_native native);
  const void* extension(std::string_view name) noexcept override;
  [[nodiscard]] tenon_native native() const noexcept { return sdk::to_native(id); }

  /// Whether the driver lists an OpenCL extension.
  [[nodiscard]] bool supports(std::string_view name) const;
  [[nodiscard]] bool is_at_least(const std::string& version) const {
    return property<std::string>(CL_DEVICE_VERSION) >= "OpenCL " + version;
  }
  [[nodiscard]] bool takes(tenon_language language) const { return (info().languages & (1U << language)) != 0; }

  template <class Value>
  [[nodiscard]] Value property(cl_device_info name) const {
    return query<Value>(cl().device_info, id, name);
  }

  const sdk::Host host;
  const cl_platform_id platform;
  const cl_device_id id;
  sdk::Errands errands;

 private:
  [[nodiscard]] tenon_device_info query_numbers() const;

  std::vector<std::string> extensions_;
};

}  // namespace tenon::opencl
