#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <tenon/sdk/extensions.hpp>
#include <tenon/sdk/variants.hpp>
#include <tenon/sdk/waiting.hpp>

#include "primary.hpp"

namespace tenon::cuda {

class Device final : public sdk::Device {
 public:
  /// Creates no context.
  Device(sdk::Host services, int its_ordinal);

  std::unique_ptr<sdk::Context> create_context() override;
  std::unique_ptr<sdk::Context> import_context(tenon_native native);
  const void* extension(std::string_view name) noexcept override;
  [[nodiscard]] tenon_native native() const noexcept { return static_cast<tenon_native>(id); }

  [[nodiscard]] std::uint64_t free_bytes() const;
  [[nodiscard]] std::uint64_t large_local_bytes() const noexcept { return large_local_bytes_; }
  [[nodiscard]] Primary& primary() const { return Primary::of(id); }
  [[nodiscard]] std::uint32_t attribute(CUdevice_attribute name) const {
    return static_cast<std::uint32_t>(cu().device_attribute.get<int>(name, id));
  }

  const sdk::Host host;
  const int ordinal;
  const CUdevice id;
  /// 90 for sm_90.
  const int architecture;
  const sdk::Specialize specialize;
  sdk::Errands errands;

 private:
  std::uint64_t large_local_bytes_;
};

}  // namespace tenon::cuda
