// Small helpers for names and numbers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <tenon/sdk/text.hpp>
#include <vector>

namespace tenon::detail {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

using sdk::lower_case;
using sdk::to_path;
using sdk::to_text;
using sdk::trim;

/// Without empty parts.
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator = ", ");
/// Decimal, and nothing else in the text.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Insertions, deletions, substitutions and swaps of neighbours, letter case aside.
std::size_t edit_distance(std::string_view first, std::string_view second);
/// "; did you mean 'x'?" where one of `known` is near, else a list of them.
std::string suggestion(std::string_view given, const Strings& known);

}  // namespace tenon::detail
