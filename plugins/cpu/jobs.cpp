#include "jobs.hpp"

#include <algorithm>
#include <cstring>
#include <tenon/sdk/grid.hpp>

#include "engine.hpp"

namespace tenon::cpu {
namespace {

constexpr std::uint64_t bytes_per_unit = 128U << 10;

}  // namespace

std::uint64_t CopyJob::units() const { return sdk::divide_up(bytes, bytes_per_unit); }

void CopyJob::run(std::uint64_t first, std::uint64_t end) const {
  const std::uint64_t start = first * bytes_per_unit;
  // With imported host memory, a buffer can be read into itself.
  std::memmove(to + start, from + start, std::min(bytes, end * bytes_per_unit) - start);
}

std::uint64_t FillJob::units() const { return sdk::divide_up(bytes, bytes_per_unit); }

void FillJob::run(std::uint64_t first, std::uint64_t end) const {
  const auto pattern = repeated_pattern;
  const std::uint64_t stop = std::min(bytes, end * bytes_per_unit);
  std::uint64_t at = first * bytes_per_unit;
  for (; at + pattern.size() <= stop; at += pattern.size()) std::memcpy(to + at, pattern.data(), pattern.size());
  std::memcpy(to + at, pattern.data(), stop - at);
}

std::uint64_t LaunchJob::units() const {
  return sdk::group_count(launch.grid, 0) * sdk::group_count(launch.grid, 1) * sdk::group_count(launch.grid, 2);
}

void LaunchJob::run(std::uint64_t first, std::uint64_t end) const {
  if (sdk::poll(launch.stop) != TENON_OK) sdk::throw_if_stopped(launch.stop, "the launch of " + kernel->name());
  kernel->run(launch, first, end);
}

std::uint64_t grain_of(const Job& job) {
  const auto* groups = std::get_if<LaunchJob>(&job);
  return groups != nullptr ? groups->kernel->bundle(groups->launch) : 1;
}

}  // namespace tenon::cpu
