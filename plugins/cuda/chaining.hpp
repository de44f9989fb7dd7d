// From sm_90 on, a kernel can start before the one ahead of it has ended, if it waits for that one before it touches
// memory. In an ordinary launch the instruction for that does nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::cuda {

/// Starts the name of a brief kernel's twin, which lets the next kernel start at once. That pays where both fit on the
/// GPU together, and costs elsewhere.
inline constexpr const char* releasing_prefix = "__tenon_releasing_";
inline constexpr std::uint64_t most_releasing_blocks = 256;

/// A compiler's PTX with that instruction in each kernel, and those twins. Nothing where it would not be enough.
std::optional<std::string> with_waits(std::string ptx);
/// Whether that PTX, through the driver's assembler, should beat the cubin that NVRTC made without waits.
bool is_worth_reassembling(std::string_view waiting);

}  // namespace tenon::cuda
