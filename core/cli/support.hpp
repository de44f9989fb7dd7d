// Errors and small text helpers that every part of the command uses.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace tenon::cli {

/// Input that the command cannot take, or a file that it cannot use.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... arguments) {
  throw Failure(fmt::format(format, std::forward<Args>(arguments)...));
}

/// Calls `action`, and puts `subject` before the message of its Failure.
auto concerning(std::string_view subject, const auto& action) {
  try {
    return action();
  } catch (const Failure& failure) {
    fail("{}: {}", subject, failure.what());
  }
}

inline std::string last_system_error() { return std::generic_category().message(errno); }

inline std::filesystem::path to_path(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline constexpr std::string_view white_space = " \t\r\n";

inline std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

/// Trims the parts, and keeps empty ones.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    parts.push_back(trim(text.substr(start, end - start)));
  }
  return parts;
}

}  // namespace tenon::cli
