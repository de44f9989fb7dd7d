#include "device.hpp"

#include <cstdlib>
#include <tenon/sdk/extensions.hpp>

#include "context.hpp"
#include "engine.hpp"
#include "machine.hpp"
#include "queue.hpp"

namespace tenon::cpu {
namespace {

Settings read_settings(const sdk::Host& host) {
  const std::int64_t threads = host.integer_setting("threads");
  const std::int64_t form = host.integer_setting("form");
  return {.threads = threads > 0 ? static_cast<unsigned>(threads) : usable_cores(),
          .vectorize = host.flag_setting("vectorize"),
          .processor = host.text_setting("processor"),
          .specialize = sdk::specialize_setting(host),
          .form = form >= 0 ? std::optional(static_cast<std::uint32_t>(form)) : std::nullopt};
}

std::uint64_t number_field(const char* file, const char* key) {
  return std::strtoull(proc_field(file, key).c_str(), nullptr, 10);
}

}  // namespace

Device::Device(sdk::Host lent) : host(lent), settings(read_settings(lent)), scheduler(settings.threads) {
  const std::string model = proc_field("/proc/cpuinfo", "model name");
  const std::uint64_t memory = number_field("/proc/meminfo", "MemTotal") * 1024;
  describe({.name = model.empty() ? "CPU" : model,
            .vendor = proc_field("/proc/cpuinfo", "vendor_id"),
            .driver = "Tenon",
            .architecture = settings.processor,
            .extensions = sdk::compiler_extensions()},
           {.type = TENON_DEVICE_CPU,
            .languages = (1U << TENON_LANGUAGE_OPENCL_C) | (1U << TENON_LANGUAGE_CUDA),
            .capabilities = TENON_CAPABILITY_FP16 | TENON_CAPABILITY_FP64 | TENON_CAPABILITY_ATOMICS_64 |
                            TENON_CAPABILITY_SHARES_HOST_MEMORY | TENON_CAPABILITY_CHECKED,
            .compute_units = settings.threads,
            .clock_mhz = static_cast<std::uint32_t>(number_field("/proc/cpuinfo", "cpu MHz")),
            .warp_width = 32,
            .max_group_size = max_group_size,
            .max_local = {max_group_size, max_group_size, max_group_size},
            .memory_bytes = memory,
            .max_allocation_bytes = memory,
            .local_memory_bytes = max_local_bytes});
}

std::unique_ptr<sdk::Context> Device::create_context() { return std::make_unique<Context>(*this); }

const void* Device::extension(std::string_view name) noexcept {
  if (name == TENON_EXTENSION_MEMORY_STATUS) return &sdk::memory_status_table<Device>;
  if (name == TENON_EXTENSION_TIMING) return &sdk::timing_table<Fence>;
  if (name == TENON_EXTENSION_FILL) return &sdk::fill_table<Queue>;
  if (name == TENON_EXTENSION_PINNED) return &sdk::pinned_table<Context>;
  if (name == TENON_EXTENSION_VARIABLES) return &sdk::variables_table<Program>;
  if (name == TENON_EXTENSION_MAP) return &sdk::map_table<Queue>;
  if (name == TENON_EXTENSION_INTEROP) return &sdk::interop_table<Device, Context, Queue, Fence>;
  return nullptr;
}

std::uint64_t Device::free_bytes() { return number_field("/proc/meminfo", "MemAvailable") * 1024; }

std::unique_ptr<sdk::Context> Device::import_context(tenon_native /*native*/) {
  throw sdk::Error(TENON_UNSUPPORTED, "the cpu backend has no native contexts; it imports host pointers only");
}

}  // namespace tenon::cpu
