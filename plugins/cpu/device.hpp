#pragma once

#include <tenon/sdk/contracts.hpp>

#include "scheduler.hpp"
#include "settings.hpp"

namespace tenon::cpu {

class Device final : public sdk::Device {
 public:
  explicit Device(sdk::Host lent);

  std::unique_ptr<sdk::Context> create_context() override;
  const void* extension(std::string_view name) noexcept override;

  static std::uint64_t free_bytes();
  static tenon_native native() noexcept { return 0; }
  [[noreturn]] static std::unique_ptr<sdk::Context> import_context(tenon_native native);

  const sdk::Host host;
  const Settings settings;
  Scheduler scheduler;
};

}  // namespace tenon::cpu
