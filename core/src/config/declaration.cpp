#include "config/declaration.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/platform.hpp"

namespace tenon::detail {
namespace {

std::optional<std::int64_t> parse_size(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !(number >= 0)) return std::nullopt;
  const std::string unit = lower_case(trim(text.substr(end - text.data())));
  if (!unit.empty() && unit != "b") {
    const std::size_t prefix = std::string_view("kmgt").find(unit[0]);
    if (prefix == std::string_view::npos || (unit.substr(1) != "b" && unit.substr(1) != "ib")) return std::nullopt;
    number *= std::pow(unit.size() == 3 ? 1024.0 : 1000.0, static_cast<double>(prefix + 1));
  } else if (number != std::floor(number)) {
    return std::nullopt;
  }
  return number < 0x1p62 ? std::optional<std::int64_t>(std::llround(number)) : std::nullopt;
}

std::string parse_path(const std::string& name, const YamlNode& item, const fs::path& base) {
  if (item.text.empty()) item.reject("{} must not be an empty path", name);
  fs::path path = base / to_path(item.text);
  if (item.text == "~" || item.text.starts_with("~/")) {
    const fs::path home = platform::home_directory();
    // A service without a home shares the system's file, so the setting is unset for it rather than wrong.
    if (home.empty()) return {};
    path = home / to_path("." + item.text.substr(1));
  }
  std::error_code error;
  path = fs::absolute(path, error).lexically_normal();
  if (error) item.reject("{}: {}", name, error.message());
  return to_text(path.has_filename() ? path : path.parent_path());
}

std::string parse_item(const Declaration& declared, const std::string& name, const YamlNode& item,
                       const fs::path& base) {
  if (item.kind == YamlNode::Kind::null) item.reject("{} has no value", name);
  if (item.kind != YamlNode::Kind::scalar) {
    item.reject("{} takes {}, not a {}", name, declared.is_list() ? "plain values" : "one value",
                item.kind == YamlNode::Kind::list ? "list" : "map");
  }
  if (item.text.contains('\0')) item.reject("{} holds a NUL character", name);
  std::string word = lower_case(trim(item.text));
  if (declared.type == SettingType::boolean) {
    if (word != "true" && word != "false") item.reject("{} must be true or false, not '{}'", name, item.text);
    return word;
  }
  if (declared.type == SettingType::string || declared.type == SettingType::string_list) {
    if (declared.choices.empty()) return declared.is_path ? parse_path(name, item, base) : item.text;
    if (!std::ranges::contains(declared.choices, word)) {
      item.reject("{} cannot be '{}'{}", name, item.text, suggestion(word, declared.choices));
    }
    return word;
  }
  const bool is_size = declared.type == SettingType::size;
  const auto number = is_size ? parse_size(word) : parse_integer(word);
  if (!number) {
    item.reject("{} must be {}, not '{}'", name, is_size ? "a size such as 512MiB or 2GB" : "a whole number",
                item.text);
  }
  if (*number < declared.minimum) item.reject("{} must be at least {}, not {}", name, declared.minimum, item.text);
  if (*number > declared.maximum) item.reject("{} must be at most {}, not {}", name, declared.maximum, item.text);
  return std::to_string(*number);
}

}  // namespace

Strings Declaration::parse(const std::string& name, const YamlNode& value, const fs::path& base) const {
  Strings values;
  const bool has_items =
      is_list() && value.kind != YamlNode::Kind::map && (value.kind == YamlNode::Kind::list || !value.children.empty());
  for (const YamlNode& item : has_items ? std::span(value.children) : std::span(&value, 1)) {
    std::string parsed = parse_item(*this, name, item, base);
    if (!is_path || !parsed.empty()) values.push_back(std::move(parsed));
  }
  return values;
}

}  // namespace tenon::detail
