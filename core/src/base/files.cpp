#include "base/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "base/errors.hpp"

namespace tenon::detail {

std::string read_file(const fs::path& path, std::size_t limit, ErrorKind kind) {
  std::ifstream file(path, std::ios::binary);
  std::string content;
  std::array<char, 16384> chunk;
  while (file) {
    file.read(chunk.data(), chunk.size());
    content.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
    if (content.size() > limit)
      raise(kind, "{}: the file is larger than the limit of {} MiB", to_text(path), limit >> 20);
  }
  if (!file.eof()) {
    const std::string cause = std::generic_category().message(errno);
    raise(kind, "{}: cannot read the file: {}", to_text(path), cause);
  }
  return content;
}

std::vector<fs::path> yaml_files(const fs::path& directory) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    const std::string name = lower_case(to_text(entry->path().filename()));
    if ((name.ends_with(".yaml") || name.ends_with(".yml")) && !name.starts_with('.')) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace tenon::detail
