#include "chaining.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tenon::cuda {

namespace {

constexpr std::string_view wait_code = "\tgriddepcontrol.wait;\n";
/// With many blocks the next kernel needs a head start. With few it would get in the way before the wait has ended.
constexpr std::string_view wait_and_release_code = R"(	{
	.reg .u32 %tenon_blocks, %tenon_rows;
	.reg .pred %tenon_many;
	mov.u32 %tenon_blocks, %nctaid.x;
	mov.u32 %tenon_rows, %nctaid.y;
	mul.lo.u32 %tenon_blocks, %tenon_blocks, %tenon_rows;
	setp.gt.u32 %tenon_many, %tenon_blocks, 32;
	@%tenon_many griddepcontrol.launch_dependents;
	griddepcontrol.wait;
	griddepcontrol.launch_dependents;
	}
)";

/// The text up to the brace that closes its first. Empty if that is far away.
std::string_view short_definition(std::string_view text) {
  constexpr std::size_t longest = 8192;
  int depth = 0;
  for (std::size_t at = 0; at < std::min(text.size(), longest); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return text.substr(0, at + 1);
  }
  return {};
}

/// Blocks that start early spread unevenly, which a kernel that runs for long would pay for.
bool is_brief(std::string_view body) {
  for (auto at = body.find("bra"); at != std::string_view::npos; at = body.find("bra", at + 1)) {
    const std::string_view line = body.substr(at, body.find(';', at) - at);
    const std::string label = std::string(line.substr(line.find_last_of(" \t") + 1)) + ':';
    if (body.find(label, at) == std::string_view::npos) return false;
  }
  return !body.empty() && !body.contains("call");
}

}  // namespace

std::optional<std::string> with_waits(std::string ptx) {
  constexpr std::string_view target = "\n.target sm_";
  const auto number = ptx.find(target);
  if (number == std::string::npos || std::strtol(&ptx[number + target.size()], nullptr, 10) < 90) return std::nullopt;
  // The wait does not order reads through the texture cache, and code that has its own may expect to overlap.
  for (const char* word : {".nc.", "ldu.", "tex.", "tld4.", "suld.", "griddepcontrol"}) {
    if (ptx.contains(word)) return std::nullopt;
  }
  constexpr std::string_view entry = ".entry ";
  constexpr std::string_view opening = "\n{\n";
  std::string twins;
  for (auto at = ptx.find(entry); at != std::string::npos; at = ptx.find(entry, at + 1)) {
    // Both compilers start a definition in the first column, and indent inline PTX.
    if (ptx[ptx.rfind('\n', at) + 1] != '.') continue;
    const auto body = ptx.find(opening, at);
    if (body == std::string::npos || ptx.find(';', at) < body) return std::nullopt;
    std::string twin(short_definition(std::string_view(ptx).substr(at)));
    ptx.insert(body + opening.size(), wait_code);
    if (!is_brief(twin)) continue;
    twin.insert(body + opening.size() - at, wait_and_release_code).insert(entry.size(), releasing_prefix);
    twins += "\n.visible " + twin + '\n';
  }
  return ptx + twins;
}

// The driver's assembler makes relocatable code, in which calls take more registers and instructions. Exact divisions
// and roots make calls too. Only a brief kernel gains more than that from an early start.
bool is_worth_reassembling(std::string_view waiting) {
  constexpr std::array calls{"\tcall",  "div.r",   "rcp.r",   "sqrt.r", "rsqrt.approx.f64",
                             "div.s64", "div.u64", "rem.s64", "rem.u64"};
  return waiting.contains(releasing_prefix) ||
         std::ranges::none_of(calls, [&](const char* word) { return waiting.contains(word); });
}

}  // namespace tenon::cuda
