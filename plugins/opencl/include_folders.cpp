#include "include_folders.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <random>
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
}

void IncludeFolders::add(const std::string& path) { options_ += " -I " + (is_awkward(path) ? '"' + path + '"' : path); }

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
