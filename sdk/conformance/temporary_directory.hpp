#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>

namespace tenon::conformance {

/// A new folder for its owner alone, which is removed with its content.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    if (!std::filesystem::create_directory(path_)) throw std::runtime_error(path_.string() + " exists already");
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Makes the file and its folders, and returns its path.
  std::filesystem::path write(const std::string& relative, const std::string& content) const {
    std::filesystem::path file = path_ / relative;
    std::filesystem::create_directories(file.parent_path());
    // Truncating a file instead would make some file systems wait for the disk.
    std::filesystem::remove(file);
    std::ofstream(file, std::ios::binary) << content;
    return file;
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("tenon-" + std::to_string(std::random_device()()));
};

}  // namespace tenon::conformance
