// Seeded random OpenCL C kernels whose results the language defines exactly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tenon/tenon.hpp>
#include <vector>

namespace tenon::test {

/// It takes (uint* out, uint* totals, const uint* in, uint first, uint second).
struct RandomKernel {
  static std::vector<std::uint32_t> input();
  static std::size_t digest(std::span<const std::uint32_t> output, std::span<const std::uint32_t> totals);

  static constexpr std::size_t totals_size = 18;

  std::string source;
  LaunchOptions launch;
  std::size_t output_size = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

RandomKernel random_kernel(std::uint32_t seed);

}  // namespace tenon::test
