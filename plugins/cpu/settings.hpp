#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tenon/sdk/variants.hpp>

namespace tenon::cpu {

inline constexpr std::uint32_t max_group_size = 4096;
inline constexpr std::uint64_t max_local_bytes = 4U << 20;
/// Per thread, for a group's local and private memory together.
inline constexpr std::uint64_t max_scratch_bytes = 256U << 20;

/// See cpu.yaml.
struct Settings {
  unsigned threads = 1;
  bool vectorize = true;
  std::string processor;
  sdk::Specialize specialize = sdk::Specialize::background;
  std::optional<std::uint32_t> form;
};

}  // namespace tenon::cpu
