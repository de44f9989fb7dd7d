// The files that Clang sees.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <string>
#include <tenon/sdk/artifact.hpp>
#include <vector>

namespace tenon::compiler {

/// The embedded headers and the source's in-memory ones, over the disk. Relative paths name in-memory headers, so the
/// worker's own directory never matters. It notes each look at the disk, failed ones too: a file that appears earlier
/// on the include path changes the build.
class SourceFiles : public llvm::vfs::ProxyFileSystem {
 public:
  explicit SourceFiles(const sdk::Source& source);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

  [[nodiscard]] std::vector<sdk::Dependency> dependencies() const;

 private:
  void read_from_disk(const std::string& path);

  llvm::vfs::InMemoryFileSystem& memory_;
  std::map<std::string, sdk::Dependency> read_;
};

}  // namespace tenon::compiler
