// Loads and runs the code that the compiler service makes for TENON_TARGET_HOST. Linux only.
#pragma once

#include <dlfcn.h>
#include <sys/mman.h>
#include <tenon/sdk/abi.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cfenv>
#include <chrono>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/error.hpp>

namespace tenon::sdk {
namespace detail {

/// A shared object that runs from a private copy in memory.
class HostLibrary {
 public:
  HostLibrary(const std::string& code, bool debuggable)
      : file_(fdopen(memfd_create("tenon-kernel", MFD_CLOEXEC), "w")) {
    if (!file_ || std::fwrite(code.data(), 1, code.size(), file_.get()) != code.size() ||
        std::fflush(file_.get()) != 0) {
      throw Error(TENON_OUT_OF_MEMORY, "cannot load a kernel: " + std::generic_category().message(errno));
    }
    // A debugger opens this path, also when it attaches later, and would wait for ever on a pipe that had the
    // descriptor's number by then. The way through a folder that is closed as well leads nowhere instead.
    const std::string folder = "/proc/" + std::filesystem::read_symlink("/proc/self").string() + "/fd/";
    const std::unique_ptr<std::FILE, Close> detour(debuggable ? nullptr : std::fopen(folder.c_str(), "re"));
    const std::string path = folder + (detour ? std::to_string(fileno(detour.get())) : "") + unique_steps() +
                             std::to_string(fileno(file_.get()));
    library_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!library_) throw Error(TENON_INTERNAL, std::string("cannot load a kernel: ") + dlerror());
    if (!debuggable) file_.reset();
  }

  template <class T>
  [[nodiscard]] T& get(const char* name) const {
    void* symbol = dlsym(library_.get(), name);
    if (symbol == nullptr) throw Error(TENON_INTERNAL, std::string("a kernel's code lacks ") + name);
    return *static_cast<T*>(symbol);
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
    void operator()(void* library) const noexcept { dlclose(library); }
  };

  /// dlopen returns an earlier library that had the same path, and descriptor numbers come back. The time, spelled in
  /// steps that lead nowhere, makes the path new.
  static std::string unique_steps() {
    std::string path = "/";
    for (auto bits = std::chrono::steady_clock::now().time_since_epoch().count(); bits != 0; bits /= 2) {
      path += bits % 2 == 0 ? "/" : "./";
    }
    return path;
  }

  std::unique_ptr<std::FILE, Close> file_;
  std::unique_ptr<void, Close> library_;
};

/// Keeps the first failure.
class HostStatus : public tenon_host_status {
 public:
  HostStatus(const tenon_launch& launch, tenon_host_tally* lent)
      : tenon_host_status{sizeof(tenon_host_status), 0,   note_failure, poll_stop, launch.buffer_bytes,
                          launch.local_bytes,        lent},
        stop_(launch.stop) {}

  void throw_if_failed() const {
    if (failed == 0) return;
    if (failed != TENON_KERNEL_FAULT) throw_if_stopped(stop_, "the launch");
    throw Error(failed, failed == TENON_KERNEL_FAULT ? message_.data() : "the launch was stopped");
  }

 private:
  static void note_failure(tenon_host_status* self, const char* format, ...) {
    if (self->failed != 0) return;
    self->failed = TENON_KERNEL_FAULT;
    auto& message = static_cast<HostStatus*>(self)->message_;
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message.data(), message.size(), format, arguments);
    va_end(arguments);
  }

  static std::uint32_t poll_stop(tenon_host_status* self) {
    if (self->failed == 0) self->failed = poll(static_cast<HostStatus*>(self)->stop_);
    return self->failed;
  }

  tenon_stop stop_;
  std::array<char, 2048> message_;
};

}  // namespace detail

/// One copy of a program's variables, from its artifact's `variables`.
class HostVariables {
 public:
  explicit HostVariables(const std::string& code)
      : library_(code, false), table_(&library_.get<const tenon_host_variable>(TENON_HOST_VARIABLES_SYMBOL)) {}

  [[nodiscard]] const tenon_host_variable* table() const noexcept { return table_; }

  [[nodiscard]] const tenon_host_variable* find(const std::string& name) const noexcept {
    for (const auto* variable = table_; variable->name != nullptr; ++variable) {
      if (variable->name == name) return variable;
    }
    return nullptr;
  }

 private:
  detail::HostLibrary library_;
  const tenon_host_variable* table_;
};

class HostKernel {
 public:
  /// The program's variables, if it has any, outlive the kernel. A debugger that attaches later finds the code only if
  /// `debuggable`, which costs a file descriptor.
  explicit HostKernel(const std::string& code, const HostVariables* variables = nullptr, bool debuggable = false)
      : library_(code, debuggable), abi_(read_struct(library_.get<const tenon_host_kernel>(TENON_HOST_KERNEL_SYMBOL))) {
    if (variables != nullptr)
      library_.get<const tenon_host_variable*>(TENON_HOST_VARIABLES_SYMBOL) = variables->table();
  }

  [[nodiscard]] const tenon_host_kernel& abi() const noexcept { return abi_; }

  /// What one thread needs to run any group of a launch.
  [[nodiscard]] std::uint64_t scratch_bytes(const tenon_grid& grid, std::uint64_t local_bytes) const noexcept {
    const std::uint64_t tiles = std::uint64_t{divide_up(grid.local[0], abi_.tile[0])} *
                                divide_up(grid.local[1], abi_.tile[1]) * divide_up(grid.local[2], abi_.tile[2]);
    return round_up(abi_.fixed_bytes + (tiles * abi_.tile_bytes) + local_bytes, TENON_LOCAL_ALIGNMENT);
  }

  /// Runs groups of a launch that has a local size; see tenon_host_kernel::run. It throws a failed assertion or check.
  /// The calling thread's floating-point mode neither applies nor changes. Without `tallies`, each update goes to its
  /// buffer.
  void run(const tenon_launch& launch, void* scratch, std::uint64_t first, std::uint64_t end,
           tenon_host_tally* tallies = nullptr) const {
    std::array<tenon_host_tally, TENON_HOST_TALLIES> empty{};
    detail::HostStatus status(launch, tallies != nullptr ? tallies : empty.data());
    femode_t callers;
    fegetmode(&callers);
    fesetmode(FE_DFL_MODE);
    abi_.run(&launch.grid, launch.arguments, scratch, first, end, &status);
    fesetmode(&callers);
    status.throw_if_failed();
  }

 private:
  detail::HostLibrary library_;
  tenon_host_kernel abi_;
};

}  // namespace tenon::sdk
