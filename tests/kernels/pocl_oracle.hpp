// Runs random kernels on PoCL through the OpenCL API, with nothing of Tenon in between.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tenon::test {

/// PoCL's two ways to run a group's work-items past a barrier.
enum class PoclMethod : std::uint8_t { loops, continuations };

/// The digest of each seed's results, or nothing where PoCL crashed or hung. PoCL runs in child processes, so call this
/// while the process has one thread.
std::vector<std::optional<std::size_t>> digests_on_pocl(std::span<const std::uint32_t> seeds, PoclMethod method);

}  // namespace tenon::test
