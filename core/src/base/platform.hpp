// All that differs between operating systems.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/stop.hpp"
#include "base/text.hpp"

namespace tenon::detail::platform {

extern const char path_list_separator;

/// Empty where it is unset, and in a privileged process.
std::string variable(const char* name);
/// These three are empty where the user has none.
fs::path home_directory();
fs::path user_config_directory();
fs::path user_cache_directory();
fs::path system_config_directory();
/// The folder that holds libtenon.
fs::path library_directory();
/// Equal on machines that can run each other's native code.
std::string processor_fingerprint();
std::uint64_t process_id();

/// The calling thread's own.
std::weak_ptr<ContextState>& current_context();

/// Remembers a process, to tell when it is a child of fork() that runs.
class ProcessMark {
 public:
  ProcessMark();
  [[nodiscard]] bool forked() const noexcept { return depth_ != fork_depth; }
  void check() const {
    if (forked()) {
      raise(ErrorKind::unavailable,
            "this engine was in use before fork(), and its threads and drivers do not exist in the child; make a new "
            "Engine there, or fork before the first use");
    }
  }

 private:
  static inline unsigned fork_depth = 0;
  unsigned depth_ = fork_depth;
};

/// Where the main thread exits, `action` runs before any static object is destroyed. Elsewhere it runs before those
/// that exist at the first call. It may run twice, and there is only one.
void run_first_at_exit(void (*action)());

/// When the result is released, the signal handlers that the application has now are put back.
std::shared_ptr<void> preserve_signal_handlers();

/// Whether a library ends before the parts that the loader would map, and crash on.
bool is_truncated_library(const fs::path& library);

/// Makes the folder if it is missing. Returns why its files cannot be trusted, or nothing.
std::string prepare_private_directory(const fs::path& directory);
/// Empty where the file is missing or another user could have written it.
std::string read_private_file(const fs::path& file);
bool write_private_file(const fs::path& file, std::string_view content);

/// Exclusive between threads and between processes. It ends with its process.
class FileLock {
 public:
  explicit FileLock(const fs::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// False only while another holds it: where the file cannot be locked at all, nobody is kept out.
  [[nodiscard]] bool try_lock() const;

 private:
  struct File;
  std::unique_ptr<File> file_;
};

/// A program that talks on its standard input and output. Destruction ends it.
class ChildProcess {
 public:
  ChildProcess(const fs::path& program, Strings arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Both are false once the program has ended or `stop` has fired.
  [[nodiscard]] bool send(std::string_view bytes, const Stop& stop) const;
  [[nodiscard]] bool receive(std::span<char> bytes, const Stop& stop) const;
  [[nodiscard]] bool has_ended() const;
  /// Ends the program, and tells how it ended and what it last wrote to standard error.
  std::string post_mortem();

 private:
  struct Descriptors;
  std::optional<int> end();

  std::unique_ptr<Descriptors> descriptors_;
  int id_ = 0;
  ProcessMark parent_;
};

}  // namespace tenon::detail::platform
