// The DWARF entries that NVRTC writes into PTX as data directives.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tenon::cuda {

struct DebugEntry {
  enum class Tag : std::uint64_t {
    none = 0,
    array = 0x01,
    class_type = 0x02,
    enumeration = 0x04,
    parameter = 0x05,
    member = 0x0d,
    pointer = 0x0f,
    structure = 0x13,
    type_alias = 0x16,
    union_type = 0x17,
    base_type = 0x24,
    const_type = 0x26,
    function = 0x2e,
    volatile_type = 0x35,
    restrict_type = 0x37
  };

  Tag tag{};
  std::string name;
  std::string symbol;
  std::uint64_t bytes = 0;
  std::uint64_t encoding = 0;
  /// Keys of other entries. Zero is none.
  std::uint64_t type = 0;
  std::uint64_t origin = 0;
  std::vector<std::uint64_t> children;
};

using DebugEntries = std::map<std::uint64_t, DebugEntry>;

/// Throws on what it cannot read.
DebugEntries read_debug_info(const std::string& ptx);

}  // namespace tenon::cuda
