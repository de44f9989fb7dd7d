#include "include_folders.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <random>
#include <ranges>
#include <tenon/sdk/includes.hpp>

namespace tenon::opencl {
namespace {

namespace fs = std::filesystem;

bool is_awkward(const std::string& path) { return path.find_first_of(" \t\n\"'") != std::string::npos; }

void write_header(const fs::path& folder, const std::string& name, const std::string& content) {
  const fs::path relative = sdk::to_path(name).lexically_normal();
  if (relative.empty() || relative.has_root_path() || *relative.begin() == "..") {
    throw sdk::Error(TENON_UNSUPPORTED,
                     "on opencl, the name of an in-memory header must be relative and free of '..': " + name);
  }
  const fs::path file = folder / relative;
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush))
    throw sdk::Error(TENON_INTERNAL, "cannot write " + file.string());
}

/// Each name in quotes or angle brackets in the directives that can lead to an #include, with its delimiters.
std::vector<std::string_view> find_names(std::string_view text) {
  constexpr auto none = std::string_view::npos;
  std::vector<std::string_view> names;
  for (auto at = text.find('#'); at != none; at = text.find('#', at + 1)) {
    std::string_view line = text.substr(at + 1, text.find('\n', at) - at - 1);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.starts_with("include") && !line.starts_with("define")) continue;
    const auto open = line.find_first_of("\"<");
    const auto close = open == none ? none : line.find_first_of("\">", open + 1);
    if (close != none) names.push_back(line.substr(open, close - open + 1));
  }
  return names;
}

std::string bare(std::string_view name) { return std::string(name.substr(1, name.size() - 2)); }

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

}  // namespace

IncludeFolders::IncludeFolders(const sdk::Source& source) {
  if (!source.headers.empty()) {
    const fs::path folder = stand_in("");
    for (const auto& [name, content] : source.headers) write_header(folder, name, content);
    add(folder.string());
  }
  for (const std::string& path : source.include_paths) {
    if (!is_awkward(path)) {
      add(path);
      continue;
    }
    const fs::path link = stand_in(path + '/');
    std::error_code no_links;
    fs::create_directory_symlink(sdk::to_path(path), link, no_links);
    add(no_links ? path : link.string());
  }
  // Only now can it be told which names are hidden.
  for (const auto& [name, content] : source.headers) write_header(folders_.front(), name, redirect(content));
  if (!folders_.empty()) refuse_hidden_headers(source);
}

std::optional<fs::path> IncludeFolders::find_hidden(const std::string& name) const {
  const fs::path hiding = sdk::to_path(name);
  if (!is_file(hiding)) return std::nullopt;
  const auto folder = std::ranges::find_if(folders_, [&](const fs::path& one) { return is_file(one / hiding); });
  if (folder == folders_.end() || fs::equivalent(*folder / hiding, hiding)) return std::nullopt;
  return fs::absolute(*folder / hiding);
}

std::string IncludeFolders::redirect(std::string text) const {
  const std::string original = text;
  const auto names = find_names(original);
  for (const std::string_view name : std::views::reverse(names)) {
    if (const auto file = find_hidden(bare(name)))
      text.replace(name.data() - original.data(), name.size(), '"' + sdk::to_text(*file) + '"');
  }
  return text;
}

void IncludeFolders::refuse_hidden_headers(const sdk::Source& source) const {
  for (const sdk::Dependency& header : sdk::possible_includes(source).value_or(std::vector<sdk::Dependency>())) {
    for (const std::string_view name : find_names(header.content)) {
      const bool lies_beside =
          name.starts_with('"') && is_file(sdk::to_path(header.path).parent_path() / sdk::to_path(bare(name)));
      if (const auto file = lies_beside ? std::nullopt : find_hidden(bare(name))) {
        throw sdk::Error(TENON_COMPILATION,
                         header.path + " includes " + std::string(name) +
                             ", and an OpenCL driver would take that from the working directory in place of " +
                             restore_paths(sdk::to_text(*file)) + "; rename one, or run in another folder");
      }
    }
  }
}

void IncludeFolders::add(const std::string& path) {
  folders_.push_back(sdk::to_path(path));
  options_ += " -I " + (is_awkward(path) ? '"' + path + '"' : path);
}

fs::path IncludeFolders::stand_in(const std::string& shown) {
  while (!temporary_) {
    const fs::path folder = fs::temp_directory_path() / ("tenon-include-" + std::to_string(std::random_device()()));
    if (!fs::create_directory(folder)) continue;
    temporary_.reset(new fs::path(folder));
    fs::permissions(folder, fs::perms::owner_all);
  }
  fs::path path = *temporary_ / std::to_string(stand_ins_.size());
  stand_ins_.emplace_back(path.string() + '/', shown);
  return path;
}

std::string IncludeFolders::restore_paths(std::string log) const {
  for (const auto& [temporary, shown] : stand_ins_) boost::replace_all(log, temporary, shown);
  return log;
}

void IncludeFolders::Remover::operator()(const fs::path* folder) const noexcept {
  std::error_code ignored;
  fs::remove_all(*folder, ignored);  // It removes a link, never what that points to.
  delete folder;
}

}  // namespace tenon::opencl
