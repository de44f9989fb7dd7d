#include "frontend/files.hpp"

#include <llvm/Support/MemoryBuffer.h>

#include <tuple>

#include "common/embedded.hpp"
#include "common/places.hpp"

namespace tenon::compiler {
namespace vfs = llvm::vfs;
using llvm::ErrorOr;
using llvm::MemoryBuffer;
using llvm::StringRef;
using llvm::Twine;

namespace {

bool is_on_disk(StringRef path) { return path.starts_with("/") && !path.starts_with("/<tenon>"); }

/// A file whose content was read earlier, so that Clang and the cache see the same bytes.
class ReadFile : public vfs::File {
 public:
  ReadFile(const vfs::Status& status, StringRef content)
      : status_(vfs::Status::copyWithNewSize(status, content.size())), content_(content) {}

  ErrorOr<vfs::Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, int64_t, bool, bool) override {
    return MemoryBuffer::getMemBuffer(content_, name.str());
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  StringRef content_;
};

/// The toolkit's headers that add nothing to what is built in, and its copy of the standard library in `cuda::std`.
void add_cuda_aliases(vfs::InMemoryFileSystem& memory) {
  const auto add = [&](const Twine& name, const Twine& content) {
    memory.addFile(Twine(builtin_folder) + "/" + name, 0, MemoryBuffer::getMemBufferCopy(content.str()));
  };
  for (const char* name :
       {"builtin_types", "cuda_runtime", "cuda_runtime_api", "cuda_texture_types", "device_atomic_functions",
        "device_functions", "device_launch_parameters", "device_types", "driver_types", "host_defines",
        "math_functions", "sm_20_atomic_functions", "sm_30_intrinsics", "sm_32_intrinsics", "sm_60_atomic_functions",
        "sm_61_intrinsics", "texture_types", "vector_functions", "vector_types"}) {
    add(Twine(name) + ".h", "");
  }
  for (const EmbeddedFile& file : embedded_headers()) {
    if (StringRef name = file.name; name.consume_front("standard/") && !name.ends_with(".h"))
      add("cuda/std/" + name, "#include <" + name + ">\nnamespace cuda { namespace std = ::std; }\n");
  }
}

}  // namespace

SourceFiles::SourceFiles(const sdk::Source& source)
    : ProxyFileSystem(llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>()),
      memory_(static_cast<vfs::InMemoryFileSystem&>(getUnderlyingFS())) {
  const auto add = [&](const char* folder, StringRef name, StringRef content) {
    memory_.addFile(Twine(folder) + "/" + name, 0, MemoryBuffer::getMemBuffer(content, name));
  };
  for (const EmbeddedFile& file : embedded_headers()) add(builtin_folder, file.name, file.content);
  for (const EmbeddedFile& file : embedded_preludes()) add(builtin_folder, file.name, file.content);
  if (source.language == TENON_LANGUAGE_CUDA) add_cuda_aliases(memory_);
  for (const auto& [name, content] : source.headers) add(header_folder, name, content);
  std::ignore = memory_.setCurrentWorkingDirectory(header_folder);
}

void SourceFiles::read_from_disk(const std::string& path) {
  if (read_.contains(path)) return;
  const auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  read_[path] = {path, buffer ? (*buffer)->getBuffer().str() : "", static_cast<bool>(buffer)};
}

ErrorOr<vfs::Status> SourceFiles::status(const Twine& path) {
  const std::string name = path.str();
  if (!is_on_disk(name)) return memory_.status(name);
  auto found = vfs::getRealFileSystem()->status(name);
  if (found && !found->isDirectory() && !found->isRegularFile()) return std::make_error_code(std::errc::not_supported);
  if (!found || found->isRegularFile()) read_from_disk(name);
  return found;
}

ErrorOr<std::unique_ptr<vfs::File>> SourceFiles::openFileForRead(const Twine& path) {
  const std::string name = path.str();
  if (!is_on_disk(name)) return memory_.openFileForRead(name);
  const auto found = status(name);
  if (!found) return found.getError();
  if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
  const sdk::Dependency& file = read_.at(name);
  if (!file.exists) return std::make_error_code(std::errc::permission_denied);
  return std::make_unique<ReadFile>(*found, file.content);
}

std::vector<sdk::Dependency> SourceFiles::dependencies() const {
  std::vector<sdk::Dependency> files;
  files.reserve(read_.size());
  for (const auto& [path, file] : read_) files.push_back(file);
  return files;
}

}  // namespace tenon::compiler
