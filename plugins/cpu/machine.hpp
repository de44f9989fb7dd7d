// What Linux tells of the processor and the memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace tenon::cpu {

/// The value of the first "key: value" line with this key, or nothing.
std::string proc_field(const std::filesystem::path& file, const std::string& key);

/// The tightest CPU quota, in cores rounded up, of the control groups that `membership` lists and of their parents.
std::optional<unsigned> core_quota(const std::filesystem::path& membership, const std::filesystem::path& mount);

/// The smaller of the affinity mask and the quota.
unsigned usable_cores();

}  // namespace tenon::cpu
