#include "device.hpp"

#include <array>
#include <cstring>

#include "context.hpp"
#include "engine.hpp"
#include "extension.hpp"
#include "graph.hpp"
#include "queue.hpp"

namespace tenon::cuda {

Device::Device(sdk::Host services, int its_ordinal)
    : host(services),
      ordinal(its_ordinal),
      id(cu().device.get<CUdevice>(ordinal)),
      architecture(static_cast<int>((10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
                                    attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))),
      specialize(sdk::specialize_setting(host)),
      large_local_bytes_(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)) {
  const auto memory_bytes = cu().device_memory.get<std::size_t>(id);
  tenon_device_info numbers{
      .type = TENON_DEVICE_GPU,
      .languages = (1U << TENON_LANGUAGE_OPENCL_C) | (1U << TENON_LANGUAGE_CUDA) | (1U << TENON_LANGUAGE_PTX) |
                   (1U << TENON_LANGUAGE_CUBIN),
      .capabilities = TENON_CAPABILITY_FP64 | TENON_CAPABILITY_ATOMICS_64,
      .compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
      .warp_width = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .max_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .max_local = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                    attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .memory_bytes = memory_bytes,
      .max_allocation_bytes = memory_bytes,
      .local_memory_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)};
  if (architecture >= 53) numbers.capabilities |= TENON_CAPABILITY_FP16;
  if (attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0) numbers.capabilities |= TENON_CAPABILITY_SHARES_HOST_MEMORY;
  std::memcpy(numbers.uuid, cu().device_uuid.get<CUuuid>(id).bytes, sizeof numbers.uuid);

  std::array<char, 256> name{};
  cu().device_name(name.data(), static_cast<int>(name.size()), id);
  describe({.name = name.data(),
            .vendor = "NVIDIA",
            .driver = "CUDA " + version_text(cu().version.get<int>()),
            .architecture = "sm_" + std::to_string(architecture),
            .extensions = sdk::compiler_extensions()},
           numbers);
}

std::unique_ptr<sdk::Context> Device::create_context() { return std::make_unique<Context>(*this); }

std::unique_ptr<sdk::Context> Device::import_context(tenon_native native) {
  if (sdk::from_native<CUcontext>(native) != primary().context) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the CUcontext is not the primary context of CUDA device " +
                                                 std::to_string(ordinal) + ", and Tenon works in no other");
  }
  return create_context();
}

std::uint64_t Device::free_bytes() const {
  const Scope scope(primary().context);
  std::size_t total = 0;
  return cu().memory_status.get<std::size_t>(&total);
}

const void* Device::extension(std::string_view name) noexcept {
  if (name == TENON_EXTENSION_MEMORY_STATUS) return &sdk::memory_status_table<Device>;
  if (name == TENON_EXTENSION_TIMING) return &sdk::timing_table<Fence>;
  if (name == TENON_EXTENSION_FILL) return &sdk::fill_table<Queue>;
  if (name == TENON_EXTENSION_PITCHED) return &sdk::pitched_table<Queue>;
  if (name == TENON_EXTENSION_PEER) return &sdk::peer_table<Context, Queue>;
  if (name == TENON_EXTENSION_PINNED) return &sdk::pinned_table<Context>;
  if (name == TENON_EXTENSION_GRAPHS) return &sdk::graphs_table<Context, Queue, Graph>;
  if (name == TENON_EXTENSION_INTEROP) return &sdk::interop_table<Device, Context, Queue, Fence>;
  if (name == TENON_EXTENSION_LARGE_LOCAL) return &sdk::large_local_table<Device, Kernel>;
  if (name == TENON_EXTENSION_VARIABLES) return &sdk::variables_table<Program>;
  if (name == TENON_EXTENSION_CUDA_PRIMARY) return &primary_table;
  return nullptr;
}

}  // namespace tenon::cuda
