// Links an object into a shared object with LLD, in memory, so that a killed worker leaves no file behind.
#include <dlfcn.h>
#include <link.h>
#include <lld/Common/Driver.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "host/lowering.hpp"

LLD_HAS_DRIVER(elf)

namespace tenon::compiler::host {
using namespace llvm;

namespace {

class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("tenon", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

/// Where the worker's own copy of a system library lies, which needs no development package.
const char* library_path(const char* name) {
  link_map* library = nullptr;
  dlinfo(dlopen(name, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&library));
  return library->l_name;
}

}  // namespace

std::string link_shared_object(const std::string& object, bool needs_libraries) {
  const MemoryFile input;
  const MemoryFile output;
  raw_fd_ostream(input.descriptor(), /*shouldClose=*/false) << object;
  const std::string input_path = input.path();
  std::vector<const char*> arguments{
      "ld.lld",      "-shared", "--threads=1", "--eh-frame-hdr",   "-z",         "defs", "-z",
      "noexecstack", "-o",      "-",           input_path.c_str(), "--as-needed"};
  if (needs_libraries) {
    for (const char* name : {"libm.so.6", "libgcc_s.so.1", "libc.so.6"}) arguments.push_back(library_path(name));
  }

  std::string log;
  raw_string_ostream messages(log);
  dup2(output.descriptor(), STDOUT_FILENO);
  const lld::Result result = lld::lldMain(arguments, messages, messages, {{lld::Gnu, &lld::elf::link}});
  outs().flush();
  dup2(STDERR_FILENO, STDOUT_FILENO);
  if (!result.canRunAgain) throw std::runtime_error("the linker crashed: " + log);
  const auto linked = MemoryBuffer::getFile(output.path());
  if (result.retCode != 0 || !linked) throw sdk::Error(TENON_INTERNAL, "the kernel could not be linked: " + log);
  return (*linked)->getBuffer().str();
}

}  // namespace tenon::compiler::host
