#include "reductions.hpp"

#include <algorithm>
#include <initializer_list>
#include <unordered_map>

namespace tenon::cuda {
namespace {

constexpr std::string_view atomic_start = "atom.";

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.contains(word); });
}

std::string_view register_at(std::string_view text, std::size_t at) {
  constexpr std::string_view letters = "0123456789_$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return text.substr(at, text.find_first_not_of(letters, at + 1) - at);
}

void append_function(std::string& out, std::string_view code) {
  // Before a fence, an atomic can acquire what another thread has released, and a reduction cannot.
  if (!mentions(code, {atomic_start}) || mentions(code, {"membar", "fence", "\tcall"})) {
    out += code;
    return;
  }
  std::unordered_map<std::string_view, int> occurrences;
  for (auto at = code.find('%'); at != std::string_view::npos; at = code.find('%', at + 1))
    ++occurrences[register_at(code, at)];

  std::size_t copied = 0;
  for (auto at = code.find(atomic_start); at != std::string_view::npos; at = code.find(atomic_start, at + 1)) {
    const auto qualifiers = at + atomic_start.size();
    const auto space = code.find_first_of(" \t", qualifiers);
    const auto result = code.find_first_not_of(" \t", space);
    const auto address = code.find_first_of("[;\n", result);
    if (address == std::string_view::npos || code[address] != '[' || code[result] != '%' ||
        occurrences[register_at(code, result)] != 1 ||
        mentions(code.substr(at, space - at), {".cas", ".exch", ".acq"})) {
      continue;
    }
    out.append(code.substr(copied, at - copied)).append("red.").append(code.substr(qualifiers, result - qualifiers));
    copied = address;
  }
  out += code.substr(copied);
}

}  // namespace

std::string with_reductions(std::string_view ptx) {
  std::string out;
  // Registers belong to one function.
  for (std::size_t start = 0, end = 0, entry = 0, function = 0; end != std::string_view::npos; start = end) {
    if (entry == start) entry = ptx.find(".entry ", start + 1);
    if (function == start) function = ptx.find(".func ", start + 1);
    end = std::min(entry, function);
    append_function(out, ptx.substr(start, end - start));
  }
  return out;
}

}  // namespace tenon::cuda
