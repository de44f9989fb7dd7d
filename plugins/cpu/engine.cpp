#include "engine.hpp"
#include "groups.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <tenon/sdk/grid.hpp>

namespace tenon::cpu {
namespace {

/// Instructions, summed over work-items, that take about as long as waking a thread.
constexpr std::uint64_t brief_instructions = 200'000;

std::uint64_t item_count(const tenon_grid& grid) { return grid.global[0] * grid.global[1] * grid.global[2]; }

}  // namespace

Program::Program(const Device& device, const sdk::Source& source, tenon_stop stop)
    : compiler_{device.host, device.settings, {}} {
  if (!source.entries.empty()) expected_kernel_ = source.entries.front();
  sdk::Artifact artifact = compiler_.host.compile(source, compiler_.general_target(expected_kernel_), stop);
  kernels = std::move(artifact.kernels);
  log = std::move(artifact.log);
  if (kernels.size() == 1) expected_kernel_ = kernels.front().name;
  expected_code_ = std::move(artifact.code);
  if (!artifact.variables.empty()) compiler_.variables.emplace(artifact.variables);
  compiler_.intermediate = {.language = TENON_LANGUAGE_INTERMEDIATE,
                            .text = std::move(artifact.intermediate),
                            .name = source.name,
                            .optimization = source.optimization,
                            .flags = source.flags};
}

std::unique_ptr<sdk::Kernel> Program::create_kernel(std::size_t index, tenon_stop stop) {
  const sdk::Signature& signature = kernels.at(index);
  return std::make_unique<Kernel>(compiler_, signature, signature.name == expected_kernel_ ? expected_code_ : "", stop);
}

sdk::Variable Program::find_variable(const std::string& name) const {
  const tenon_host_variable* variable = compiler_.variables ? compiler_.variables->find(name) : nullptr;
  if (variable == nullptr)
    throw sdk::Error(TENON_INVALID_ARGUMENT,
                     compiler_.intermediate.name + " has no __device__ or __constant__ variable '" + name + "'");
  return {sdk::to_native(variable->address), variable->bytes};
}

Kernel::Kernel(const Compiler& compiler, const sdk::Signature& signature, const std::string& code, tenon_stop stop)
    : signature_(signature), threads_(compiler.settings.threads), variants_(compiler, signature, code, stop) {
  const tenon_host_kernel& general = variants_.general().abi();
  info.max_group_size = max_group_size;
  info.group_multiple = general.tile[general.long_axis];
  info.local_bytes = general.local_bytes;
  info.private_bytes = general.private_bytes;
  info.max_launch_local_bytes = max_local_bytes - std::min(general.local_bytes, max_local_bytes);
}

void Kernel::choose_local(tenon_grid& grid) const {
  const tenon_host_kernel& general = variants_.general().abi();
  const std::uint32_t across = general.long_axis;
  // Enough groups for every thread. Only work-items with a loop can be worth a group narrower than the widest tile.
  const std::uint64_t share = std::bit_floor(item_count(grid) / (4ULL * threads_));
  const std::uint64_t fewest =
      general.cost != 0
          ? 64
          : std::clamp<std::uint64_t>(std::bit_floor(item_count(grid) / threads_), general.tile[across], 64);
  const auto items =
      static_cast<std::uint32_t>(std::clamp<std::uint64_t>(share, fewest, signature_.ungrouped() ? 1024 : 256));
  // Several rows in a group let a tile share loads between them.
  const std::uint64_t rows = std::max<std::uint64_t>(general.rows, 4);
  std::array limits{items, items, items};
  if (item_count(grid) / grid.global[across] >= rows)
    limits[across] = std::max<std::uint32_t>(items / rows, general.rows != 0 ? general.tile[across] : 64);
  sdk::choose_local(grid, items, limits, signature_.ungrouped(), across);
}

LaunchView Kernel::prepare(const tenon_launch& launch) {
  LaunchView view{launch, 0};
  if (view.grid.local[0] == 0 || signature_.ungrouped()) choose_local(view.grid);
  view.promises = sdk::find_promises(signature_, view);
  if (const auto bytes = variants_.general().scratch_bytes(view.grid, view.local_bytes); bytes > max_scratch_bytes) {
    throw sdk::Error(TENON_OUT_OF_MEMORY, name() + ": a work-group needs " + std::to_string(bytes >> 20) +
                                              " MiB of private and local memory, and the limit is " +
                                              std::to_string(max_scratch_bytes >> 20) +
                                              " MiB; use smaller arrays or a smaller local size");
  }
  variants_.expect(view);
  return view;
}

bool Kernel::is_brief(const LaunchView& launch) const {
  const std::uint32_t cost = variants_.general().abi().cost;
  return cost != 0 && item_count(launch.grid) <= brief_instructions / cost;
}

void Kernel::run_brief(const LaunchView& launch, std::uint64_t groups) const {
  const Tallies::Stay stay;
  run_groups(variants_.find(launch), launch, 0, groups);
}

void Kernel::run(const LaunchView& launch, std::uint64_t first, std::uint64_t end) {
  variants_.run(launch, first, end);
}

}  // namespace tenon::cpu
