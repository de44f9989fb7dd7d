#pragma once

#include <array>
#include <charconv>
#include <string>
#include <tenon/sdk/error.hpp>

namespace tenon::compiler::ptx {

/// The newest architecture that LLVM knows and whose PTX runs on `wanted`, such as "sm_90".
inline std::string known_architecture(const std::string& wanted) {
  int number = 0;
  if (wanted.starts_with("sm_")) std::from_chars(wanted.data() + 3, wanted.data() + wanted.size(), number);
  for (const int known : std::array{90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52, 50}) {
    if (known <= number) return "sm_" + std::to_string(known);
  }
  throw sdk::Error(TENON_UNSUPPORTED, "cannot compile for '" + wanted + "': sm_50 or later is needed");
}

}  // namespace tenon::compiler::ptx
