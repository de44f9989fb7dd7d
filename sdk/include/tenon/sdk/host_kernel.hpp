// Loads and runs the code that the compiler service makes for TENON_TARGET_HOST. Linux only.
#pragma once

#include <dlfcn.h>
#include <sys/mman.h>
#include <tenon/sdk/abi.h>
#include <unistd.h>

#include <cerrno>
#include <cfenv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/error.hpp>

namespace tenon::sdk {

class HostKernel {
 public:
  /// Runs from a private copy in memory. A debugger finds that copy only if `debuggable`, which costs a descriptor.
  explicit HostKernel(const std::string& code, bool debuggable = false)
      : file_(fdopen(memfd_create("tenon-kernel", MFD_CLOEXEC), "w")) {
    if (!file_ || std::fwrite(code.data(), 1, code.size(), file_.get()) != code.size() ||
        std::fflush(file_.get()) != 0) {
      throw Error(TENON_OUT_OF_MEMORY, "cannot load a kernel: " + std::generic_category().message(errno));
    }
    library_.reset(dlopen(unique_path(debuggable).c_str(), RTLD_NOW | RTLD_LOCAL));
    const void* symbol = library_ ? dlsym(library_.get(), TENON_HOST_KERNEL_SYMBOL) : nullptr;
    if (symbol == nullptr) throw Error(TENON_INTERNAL, std::string("cannot load a kernel: ") + dlerror());
    abi_ = read_struct(*static_cast<const tenon_host_kernel*>(symbol));
    if (!debuggable) file_.reset();
  }

  [[nodiscard]] const tenon_host_kernel& abi() const noexcept { return abi_; }

  /// What one thread needs to run any group of a launch.
  [[nodiscard]] std::uint64_t scratch_bytes(const tenon_grid& grid, std::uint64_t local_bytes) const noexcept {
    const std::uint64_t tiles =
        std::uint64_t{divide_up(grid.local[0], abi_.tile[0])} * divide_up(grid.local[1], abi_.tile[1]) * grid.local[2];
    return round_up(abi_.fixed_bytes + (tiles * abi_.tile_bytes) + local_bytes, TENON_LOCAL_ALIGNMENT);
  }

  /// See tenon_host_kernel::run. The calling thread's floating-point mode neither applies nor changes.
  void run(const tenon_grid& grid, const void* arguments, void* scratch, std::uint64_t first,
           std::uint64_t end) const noexcept {
    femode_t callers;
    fegetmode(&callers);
    fesetmode(FE_DFL_MODE);
    abi_.run(&grid, arguments, scratch, first, end, nullptr);
    fesetmode(&callers);
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
    void operator()(void* library) const noexcept { dlclose(library); }
  };

  /// dlopen returns an earlier library that had the same path, and descriptor numbers come back. The time, spelled in
  /// steps that lead nowhere, makes the path new.
  [[nodiscard]] std::string unique_path(bool debuggable) const {
    std::string path = "/proc/" + (debuggable ? std::to_string(getpid()) : "self") + "/fd/";
    for (auto bits = std::chrono::steady_clock::now().time_since_epoch().count(); bits != 0; bits /= 2) {
      path += bits % 2 == 0 ? "/" : "./";
    }
    return path + std::to_string(fileno(file_.get()));
  }

  std::unique_ptr<std::FILE, Close> file_;
  std::unique_ptr<void, Close> library_;
  tenon_host_kernel abi_{};
};

}  // namespace tenon::sdk
