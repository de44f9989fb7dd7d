// One YAML document as a tree that knows its lines. Whatever is ambiguous or unbounded is refused.
#pragma once

#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace tenon::detail {

struct YamlNode {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;
  std::vector<YamlNode> children;
  std::string key;     ///< Of a map's child.
  std::string origin;  ///< "FILE:LINE"

  template <class... Values>
  [[noreturn]] void reject(std::format_string<const Values&...> format, const Values&... values) const {
    raise({ErrorKind::configuration, origin + ": " + std::vformat(format.get(), std::make_format_args(values...))});
  }

  /// The children of a map. An empty value counts as a map without any.
  [[nodiscard]] const std::vector<YamlNode>& entries(const std::string& what) const;
  [[nodiscard]] const YamlNode* find(std::string_view name) const;
};

YamlNode parse_yaml(std::string text, const std::string& file_name);
YamlNode read_yaml(const fs::path& file);

}  // namespace tenon::detail
