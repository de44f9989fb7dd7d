// A file that appears whole or not at all.
#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

namespace tenon::cli {

/// Writes beside its target, which stays as it is until `commit`. A pipe or device is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string name);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Where the content goes until `commit`, for a writer that opens the file itself.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
  void write(std::span<const std::byte> bytes);
  /// Reports whatever can still go wrong with the content, so that several files can be committed together.
  void finish();
  void commit();

 private:
  void require(bool succeeded) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  bool replaces_ = false;
  std::ofstream stream_;
};

}  // namespace tenon::cli
