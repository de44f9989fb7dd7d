// Dependencies for a compiler that does not say which files it read. No other preprocessor can stand in for it, since
// its macros differ, so this lists every file that any #include could reach, whatever the conditions around it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/source.hpp>
#include <tenon/sdk/text.hpp>
#include <vector>

namespace tenon::sdk {

namespace detail {

class IncludeSearch {
 public:
  explicit IncludeSearch(const Source& source) : source_(source) {}

  /// Whether all that `text` can include is now listed. `folder` is the one that holds it.
  bool scan(std::string_view text, const std::filesystem::path& folder) {
    constexpr std::string_view word = "include";
    for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
      const std::string_view before = text.substr(0, text.substr(0, at).find_last_not_of(" \t\\\r\n") + 1);
      if (!before.ends_with('#') && !before.ends_with("__has_") && !before.ends_with("*/")) continue;
      const auto open = text.find_first_not_of(" \t(", at + word.size());
      if (open == std::string_view::npos || (text[open] != '"' && text[open] != '<')) return false;
      const auto close = text.find_first_of("\">\n", open + 1);
      if (!follow(text.substr(open + 1, close - open - 1), folder)) return false;
    }
    return true;
  }

  std::map<std::string, Dependency> files;

 private:
  /// Some drivers also look in the working directory, for which the empty path stands.
  bool follow(std::string_view name, const std::filesystem::path& folder) {
    const auto visit_in = [&](const std::filesystem::path& base) { return visit(base / to_path(name)); };
    return visit_in(folder) && visit_in({}) && std::ranges::all_of(source_.include_paths, visit_in, to_path);
  }

  bool visit(const std::filesystem::path& path) {
    constexpr std::size_t most_files = 4096;  // Ends a cycle that spells its path anew on each turn.
    const auto [entry, added] = files.try_emplace(to_text(path));
    if (!added) return true;
    Dependency& file = entry->second;
    std::error_code ignored;
    file = {.path = entry->first, .exists = std::filesystem::is_regular_file(path, ignored)};
    if (!file.exists) return true;
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    file.content = std::move(content).str();
    return files.size() < most_files && scan(file.content, path.parent_path());
  }

  const Source& source_;
};

}  // namespace detail

/// Nothing if a macro names an included file, or if an extra flag may.
inline std::optional<std::vector<Dependency>> possible_includes(const Source& source) {
  for (const std::string& flag : source.extra_flags) {
    for (const char* sign : {"-I", "include", "-isystem", "-iquote", "-imacros", "@"}) {
      if (flag.contains(sign)) return std::nullopt;
    }
  }
  detail::IncludeSearch search(source);
  if (!search.scan(source.text, {})) return std::nullopt;
  for (const auto& [name, content] : source.headers) {
    if (!search.scan(content, {})) return std::nullopt;
  }
  std::vector<Dependency> files;
  files.reserve(search.files.size());
  for (auto& [path, file] : search.files) files.push_back(std::move(file));
  return files;
}

/// Gives a build's result the dependencies found before the build, unless they are unknown or have changed since.
inline void set_dependencies(Artifact& artifact, const Source& source, std::optional<std::vector<Dependency>> before) {
  if (before && before == possible_includes(source)) {
    artifact.dependencies = std::move(*before);
  } else {
    artifact.flags |= TENON_ARTIFACT_UNCACHEABLE;
  }
}

}  // namespace tenon::sdk
