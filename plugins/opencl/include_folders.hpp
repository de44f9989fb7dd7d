// Headers and include paths in the one form that every driver takes: folders whose names have no spaces. PoCL splits
// its options at each space, quoted or not, and loses argument info when it is given headers through clCompileProgram.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <tenon/sdk/source.hpp>
#include <utility>
#include <vector>

namespace tenon::opencl {

/// Writes in-memory headers to a temporary folder, and links to awkward paths from there.
class IncludeFolders {
 public:
  explicit IncludeFolders(const sdk::Source& source);

  [[nodiscard]] const std::string& options() const noexcept { return options_; }
  /// Drivers search the working directory first. This gives the full path wherever that would find another file.
  [[nodiscard]] std::string redirect(std::string text) const;
  /// Diagnostics, with the user's paths in place of the temporary ones.
  [[nodiscard]] std::string restore_paths(std::string log) const;

 private:
  struct Remover {
    void operator()(const std::filesystem::path* folder) const noexcept;
  };

  /// A new path in the temporary folder, which in diagnostics stands for `shown`.
  std::filesystem::path stand_in(const std::string& shown);
  void add(const std::string& path);
  /// The file that a name stands for, if the working directory has another of that name.
  [[nodiscard]] std::optional<std::filesystem::path> find_hidden(const std::string& name) const;
  /// The same for headers on disk, which cannot be edited.
  void refuse_hidden_headers(const sdk::Source& source) const;

  std::unique_ptr<const std::filesystem::path, Remover> temporary_;
  std::vector<std::pair<std::string, std::string>> stand_ins_;
  std::vector<std::filesystem::path> folders_;
  std::string options_;
};

}  // namespace tenon::opencl
