// A device of some backend.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tenon/handle.hpp>
#include <tenon/source.hpp>
#include <tenon/types.hpp>
#include <vector>

namespace tenon {

class Context;

enum class DeviceType { cpu, gpu, accelerator };

/// "cpu", "gpu" or "accelerator".
TENON_API std::string to_string(DeviceType type);

/// What the driver does not report is zero or empty.
struct DeviceInfo {
  std::string id;  ///< A selector for this device: "cuda:0".
  std::string backend;
  std::size_t index = 0;
  DeviceType type = DeviceType::cpu;
  std::string name;
  std::string vendor;
  std::string driver;
  std::string architecture;
  std::string uuid;  ///< Equal for one device seen through two backends.
  std::vector<std::string> extensions;
  std::vector<Language> languages;
  bool fp16 = false;
  bool fp64 = false;
  bool atomics_64 = false;
  bool shares_host_memory = false;
  bool can_check = false;  ///< Whether it takes CompileOptions::checked.
  std::uint32_t compute_units = 0;
  std::uint32_t clock_mhz = 0;
  std::uint32_t warp_width = 0;
  std::uint32_t max_group_size = 0;
  std::array<std::uint32_t, 3> max_local{};
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_allocation_bytes = 0;
  std::uint64_t local_memory_bytes = 0;        ///< Per group.
  std::uint64_t large_local_memory_bytes = 0;  ///< The same, with CompileOptions::large_shared_memory.
};

class TENON_API Device : public Handle<detail::DeviceState> {
 public:
  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] const std::string& id() const { return info().id; }
  /// Asks the driver. Empty where it cannot tell.
  [[nodiscard]] std::optional<std::uint64_t> free_memory() const;

  [[nodiscard]] Context create_context() const;
  /// A context that works inside the application's own, such as a `cl_context`.
  [[nodiscard]] Context import_context(NativeHandle context) const;

  /// A `CUdevice` or `cl_device_id`.
  [[nodiscard]] NativeHandle native() const;

  /// The plugin's table for an extension of the ABI, or null.
  [[nodiscard]] const void* extension(const std::string& name) const;
  /// The `tenon_device*` that an extension's functions take.
  [[nodiscard]] NativeHandle plugin_handle() const;
};

}  // namespace tenon
