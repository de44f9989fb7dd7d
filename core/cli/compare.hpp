// Whether two devices left the same numbers in a buffer.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "layout.hpp"

namespace tenon::cli {

struct Difference {
  std::size_t count = 0;  ///< Numbers that differ too much.
  std::size_t index = 0;  ///< Of the first of them, in the flat list.
  Number first;
  Number second;
};

/// Floating-point numbers may differ by `tolerance` times the largest finite magnitude in the buffers. Integers and
/// infinities must be equal, and a NaN matches only a NaN. Padding does not count.
std::optional<Difference> compare(const Layout& layout, std::span<const std::byte> first,
                                  std::span<const std::byte> second, double tolerance);

}  // namespace tenon::cli
