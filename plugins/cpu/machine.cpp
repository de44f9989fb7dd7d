#include "machine.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <tenon/sdk/artifact.hpp>

namespace tenon::cpu {
namespace {

namespace fs = std::filesystem;

/// Version 2 of control groups has both numbers in one file, and version 1 in two.
std::optional<unsigned> quota_of(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return sdk::divide_up(quota, period);
}

}  // namespace

std::string proc_field(const fs::path& file, const std::string& key) {
  std::ifstream input(file);
  for (std::string line; std::getline(input, line) && !line.empty();) {
    if (!line.starts_with(key)) continue;
    return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
  }
  return "";
}

std::optional<unsigned> core_quota(const fs::path& membership, const fs::path& mount) {
  std::optional<unsigned> tightest;
  std::ifstream input(membership);
  std::string id;
  std::string controllers;
  for (std::string name;
       std::getline(input, id, ':') && std::getline(input, controllers, ':') && std::getline(input, name);) {
    if (!controllers.empty() && !("," + controllers + ",").contains(",cpu,")) continue;
    for (fs::path group = fs::path(name).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(mount / controllers / group))
        tightest = std::min(*quota, tightest.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return tightest;
}

unsigned usable_cores() {
  std::array<cpu_set_t, 16> mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  const auto allowed = static_cast<unsigned>(std::max(CPU_COUNT_S(sizeof mask, mask.data()), 1));
  return std::min(allowed, core_quota("/proc/self/cgroup", "/sys/fs/cgroup").value_or(allowed));
}

}  // namespace tenon::cpu
