// Small helpers for names and paths.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>

namespace tenon::sdk {

inline constexpr std::string_view white_space = " \t\r\n";

inline std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

/// Only ASCII letters change, whatever the locale.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

/// From UTF-8.
inline std::filesystem::path to_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

inline std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace tenon::sdk
