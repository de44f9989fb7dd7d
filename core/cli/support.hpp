// Errors and small text helpers that every part of the command uses.
#pragma once

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <format>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <tenon/sdk/text.hpp>
#include <utility>
#include <vector>

namespace tenon::cli {

/// Input that the command cannot take, or a file that it cannot use.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(std::format_string<Args...> format, Args&&... arguments) {
  throw Failure(std::format(format, std::forward<Args>(arguments)...));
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

using sdk::lower_case;
using sdk::to_path;
using sdk::trim;
using sdk::white_space;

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
