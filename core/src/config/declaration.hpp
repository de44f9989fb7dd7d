// What a setting accepts, and checking a value against that.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <tenon/configuration.hpp>

#include "config/yaml.hpp"

namespace tenon::detail {

struct Declaration {
  SettingType type = SettingType::string;
  Strings initial;
  std::string description;
  std::int64_t minimum = std::numeric_limits<std::int64_t>::min();
  std::int64_t maximum = std::numeric_limits<std::int64_t>::max();
  Strings choices;  ///< In lower case.
  bool is_path = false;

  [[nodiscard]] bool is_list() const { return type == SettingType::integer_list || type == SettingType::string_list; }

  /// Gives the form of Setting::values. A relative path starts from `base`.
  [[nodiscard]] Strings parse(const std::string& name, const YamlNode& value, const fs::path& base = {}) const;
};

using Declarations = std::map<std::string, Declaration>;

}  // namespace tenon::detail
