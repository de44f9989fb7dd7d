#include "device.hpp"

#include <algorithm>
#include <array>

#include "context.hpp"
#include "queue.hpp"

namespace tenon::opencl {

Device::Device(sdk::Host services, cl_platform_id its_platform, cl_device_id its_id)
    : host(services),
      platform(its_platform),
      id(its_id),
      extensions_(split(property<std::string>(CL_DEVICE_EXTENSIONS), ' ')) {
  sdk::DeviceNames names{.name = property<std::string>(CL_DEVICE_NAME),
                         .vendor = property<std::string>(CL_DEVICE_VENDOR),
                         .driver = query<std::string>(cl().platform_info, platform, CL_PLATFORM_NAME) + " " +
                                   property<std::string>(CL_DRIVER_VERSION),
                         .extensions = extensions_};
  if (supports("cl_nv_device_attribute_query")) {
    names.architecture = "sm_" + std::to_string(property<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)) +
                         std::to_string(property<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }
  describe(std::move(names), query_numbers());
}

tenon_device_info Device::query_numbers() const {
  tenon_device_info numbers{
      .type = TENON_DEVICE_ACCELERATOR,
      .compute_units = property<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS),
      .clock_mhz = property<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .max_group_size = static_cast<std::uint32_t>(property<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .memory_bytes = property<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation_bytes = property<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = property<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)};
  const auto type = property<cl_device_type>(CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) numbers.type = TENON_DEVICE_GPU;
  if ((type & CL_DEVICE_TYPE_CPU) != 0) numbers.type = TENON_DEVICE_CPU;

  auto sizes = property<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  sizes.resize(3, 1);
  std::ranges::copy(sizes, numbers.max_local);

  if (property<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE) numbers.languages |= 1U << TENON_LANGUAGE_OPENCL_C;
  if (is_at_least("2.1") && property<std::string>(CL_DEVICE_IL_VERSION).contains("SPIR-V")) {
    numbers.languages |= 1U << TENON_LANGUAGE_SPIRV;
  }

  if (supports("cl_khr_fp16")) numbers.capabilities |= TENON_CAPABILITY_FP16;
  if (supports("cl_khr_fp64")) numbers.capabilities |= TENON_CAPABILITY_FP64;
  if (supports("cl_khr_int64_base_atomics")) numbers.capabilities |= TENON_CAPABILITY_ATOMICS_64;
  if (property<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE)
    numbers.capabilities |= TENON_CAPABILITY_SHARES_HOST_MEMORY;

  if (supports("cl_khr_device_uuid")) {
    std::ranges::copy(property<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(CL_DEVICE_UUID_KHR), numbers.uuid);
  }
  if (supports("cl_nv_device_attribute_query")) numbers.warp_width = property<cl_uint>(CL_DEVICE_WARP_SIZE_NV);
  if (supports("cl_amd_device_attribute_query") && numbers.type == TENON_DEVICE_GPU) {
    numbers.warp_width = property<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  }
  return numbers;
}

bool Device::supports(std::string_view name) const { return std::ranges::contains(extensions_, name); }

std::unique_ptr<sdk::Context> Device::create_context() {
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform), 0};
  return std::make_unique<Context>(*this,
                                   ContextHandle(cl().create_context(properties.data(), 1, &id, nullptr, nullptr)));
}

std::unique_ptr<sdk::Context> Device::import_context(tenon_native native) {
  auto* const context = sdk::from_native<cl_context>(native);
  const auto members = query<std::vector<cl_device_id>>(cl().context_info, context, CL_CONTEXT_DEVICES);
  if (!std::ranges::contains(members, id)) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, std::string("the cl_context does not hold the device ") + info().name);
  }
  cl().retain_context(context);
  return std::make_unique<Context>(*this, ContextHandle(context));
}

const void* Device::extension(std::string_view name) noexcept {
  if (name == TENON_EXTENSION_VIEWS) return &sdk::views_table<Context>;
  if (name == TENON_EXTENSION_TIMING) return &sdk::timing_table<Fence>;
  if (name == TENON_EXTENSION_FILL) return &sdk::fill_table<Queue>;
  if (name == TENON_EXTENSION_PITCHED) return &sdk::pitched_table<Queue>;
  if (name == TENON_EXTENSION_PINNED) return &sdk::pinned_table<Context>;
  if (name == TENON_EXTENSION_MAP) return &sdk::map_table<Queue>;
  if (name == TENON_EXTENSION_INTEROP) return &sdk::interop_table<Device, Context, Queue, Fence>;
  return nullptr;
}

}  // namespace tenon::opencl
