#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <fstream>

#include "base/handles.hpp"
#include "base/platform.hpp"

namespace tenon::detail::platform {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  operator int() const { return number_; }

 private:
  int number_;
};

namespace {

std::string describe(int error) { return std::generic_category().message(error); }

fs::path absolute_variable(const char* name) {
  const fs::path path = variable(name);
  return path.is_absolute() ? path : fs::path();
}

fs::path xdg_directory(const char* name, const char* in_home) {
  if (fs::path given = absolute_variable(name); !given.empty()) return given;
  const fs::path home = home_directory();
  return home.empty() ? home : home / in_home;
}

bool only_we_can_write(const struct stat& status) {
  return (status.st_uid == geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Repeats `step`, which moves some of the bytes from an offset on, until all have moved.
bool move_all(std::size_t size, const auto& step) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t moved = step(done);
    if (moved == 0 || (moved < 0 && errno != EINTR && errno != EAGAIN)) return false;
    done += static_cast<std::size_t>(std::max<ssize_t>(moved, 0));
  }
  return true;
}

bool wait_until_ready(int descriptor, short event, const Stop& stop) {
  pollfd request{descriptor, event, 0};
  while (stop.poll() == TENON_OK) {
    if (poll(&request, 1, static_cast<int>(stop_latency.count())) > 0) return true;
  }
  return false;
}

/// Resolved while the library loads, since the loader's path can be relative to the working directory.
const char* const own_file = []() noexcept {
  static std::array<char, PATH_MAX> resolved{};
  Dl_info library{};
  dladdr(resolved.data(), &library);
  return realpath(library.dli_fname, resolved.data()) == nullptr ? "" : resolved.data();
}();

std::atomic<void (*)()> exit_action;

/// exit() destroys its thread's own objects before all others.
[[maybe_unused]] const bool watches_main_thread = []() noexcept {
  struct Watch {
    ~Watch() {
      if (auto* action = exit_action.load()) action();
    }
  };
  if (gettid() != getpid()) return false;
  thread_local const Watch watch;
  return true;
}();

}  // namespace

const char path_list_separator = ':';

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

fs::path home_directory() { return absolute_variable("HOME"); }
fs::path user_config_directory() { return xdg_directory("XDG_CONFIG_HOME", ".config"); }
fs::path user_cache_directory() { return xdg_directory("XDG_CACHE_HOME", ".cache"); }
fs::path system_config_directory() { return "/etc/tenon"; }
fs::path library_directory() { return fs::path(own_file).parent_path(); }
std::uint64_t process_id() { return static_cast<std::uint64_t>(getpid()); }

std::string processor_fingerprint() {
  constexpr std::array stable{"vendor_id", "cpu family", "model", "stepping", "flags", "Features", "CPU "};
  std::ifstream description("/proc/cpuinfo");
  std::string fingerprint;
  for (std::string line; std::getline(description, line) && !line.empty();) {
    if (std::ranges::any_of(stable, [&](const char* key) { return line.starts_with(key); })) fingerprint += line;
  }
  return fingerprint;
}

std::weak_ptr<ContextState>& current_context() {
  thread_local std::weak_ptr<ContextState> context;
  return context;
}

ProcessMark::ProcessMark() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });
}

void run_first_at_exit(void (*action)()) {
  if (exit_action.exchange(action) == nullptr) std::atexit(action);
}

std::shared_ptr<void> preserve_signal_handlers() {
  using Handlers = std::vector<std::pair<int, struct sigaction>>;
  // Callers that overlap share one record, or the later would take a driver's handlers for the application's.
  static auto* const shared = new std::pair<std::mutex, std::weak_ptr<Handlers>>;
  const std::scoped_lock lock(shared->first);
  std::shared_ptr<Handlers> installed = shared->second.lock();
  if (!installed) {
    shared->second = installed = std::make_shared<Handlers>();
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction action{};
      if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL)
        installed->emplace_back(number, action);
    }
  }
  return on_release([installed] {
    for (const auto& [number, action] : *installed) sigaction(number, &action, nullptr);
  });
}

bool is_truncated_library(const fs::path& library) {
  const Descriptor file(open(library.c_str(), O_RDONLY | O_CLOEXEC));
  ElfW(Ehdr) header{};
  if (pread(file, &header, sizeof header, 0) != sizeof header) return false;
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(ElfW(Phdr))) return false;
  const auto size = static_cast<std::uint64_t>(lseek(file, 0, SEEK_END));
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    ElfW(Phdr) segment{};
    const auto at = static_cast<off_t>(header.e_phoff + (index * sizeof segment));
    if (pread(file, &segment, sizeof segment, at) != sizeof segment) return true;
    if (segment.p_offset + segment.p_filesz > size) return true;
  }
  return false;
}

std::string prepare_private_directory(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory.parent_path(), error);
  if (mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST) return error ? error.message() : describe(errno);
  struct stat status{};
  if (stat(directory.c_str(), &status) != 0) return describe(errno);
  if (!S_ISDIR(status.st_mode)) return describe(ENOTDIR);
  return only_we_can_write(status) ? "" : "another user can write to it, and it holds code; see chmod go-w";
}

std::string read_private_file(const fs::path& file) {
  const Descriptor source(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (fstat(source, &status) != 0 || !only_we_can_write(status)) return {};
  std::string content(static_cast<std::size_t>(status.st_size), '\0');
  const auto step = [&](std::size_t at) { return read(source, content.data() + at, content.size() - at); };
  return move_all(content.size(), step) ? content : std::string();
}

bool write_private_file(const fs::path& file, std::string_view content) {
  const Descriptor target(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  return move_all(content.size(),
                  [&](std::size_t at) { return write(target, content.data() + at, content.size() - at); });
}

struct FileLock::File : Descriptor {
  using Descriptor::Descriptor;
};

FileLock::FileLock(const fs::path& file)
    : file_(std::make_unique<File>(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644))) {}

// A child of fork() shares the lock, so closing alone would not end it.
FileLock::~FileLock() { flock(*file_, LOCK_UN); }

bool FileLock::try_lock() const { return flock(*file_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

/// A socket can be written without SIGPIPE, and a memory file never blocks the writer.
struct ChildProcess::Descriptors {
  explicit Descriptors(int ours) : socket(ours) {}
  Descriptor socket;
  Descriptor errors{memfd_create("stderr", MFD_CLOEXEC)};
};

ChildProcess::ChildProcess(const fs::path& program, Strings arguments) {
  const auto require = [&](int error) {
    if (error != 0) raise(ErrorKind::unavailable, "cannot start {}: {}", program.string(), describe(error));
  };
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno);
  const Descriptor theirs(ends[1]);
  descriptors_ = std::make_unique<Descriptors>(ends[0]);
  require(descriptors_->errors >= 0 ? 0 : errno);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirs, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, theirs, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, descriptors_->errors, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  const int error = posix_spawn(&id_, program.c_str(), &files, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  require(error);
}

ChildProcess::~ChildProcess() { end(); }

std::optional<int> ChildProcess::end() {
  const int id = std::exchange(id_, 0);
  if (id == 0 || parent_.forked()) return std::nullopt;
  int status = 0;
  // Only a child that nobody has collected is sure to still have this id.
  pid_t collected = waitpid(id, &status, WNOHANG);
  if (collected == 0) {
    kill(id, SIGKILL);
    collected = TEMP_FAILURE_RETRY(waitpid(id, &status, 0));
  }
  return collected == id ? std::optional(status) : std::nullopt;
}

bool ChildProcess::send(std::string_view bytes, const Stop& stop) const {
  const int socket = descriptors_->socket;
  return move_all(bytes.size(), [&](std::size_t at) -> ssize_t {
    if (!wait_until_ready(socket, POLLOUT, stop)) return 0;
    return ::send(socket, bytes.data() + at, bytes.size() - at, MSG_NOSIGNAL | MSG_DONTWAIT);
  });
}

bool ChildProcess::receive(std::span<char> bytes, const Stop& stop) const {
  const int socket = descriptors_->socket;
  return move_all(bytes.size(), [&](std::size_t at) -> ssize_t {
    if (!wait_until_ready(socket, POLLIN, stop)) return 0;
    return recv(socket, bytes.data() + at, bytes.size() - at, MSG_DONTWAIT);
  });
}

bool ChildProcess::has_ended() const {
  pollfd hung_up{.fd = descriptors_->socket};
  return poll(&hung_up, 1, 0) > 0;
}

std::string ChildProcess::post_mortem() {
  std::string report = "ended";
  if (const auto status = end()) {
    report = WIFSIGNALED(*status)
                 ? std::format("was ended by signal {} ({})", WTERMSIG(*status), strsignal(WTERMSIG(*status)))
                 : std::format("exited with status {}", WEXITSTATUS(*status));
  }
  std::array<char, 2000> tail{};
  const off_t from = std::max<off_t>(lseek(descriptors_->errors, 0, SEEK_END) - static_cast<off_t>(tail.size()), 0);
  const ssize_t size = pread(descriptors_->errors, tail.data(), tail.size(), from);
  if (size > 0) report.append(":\n").append(trim({tail.data(), static_cast<std::size_t>(size)}));
  return report;
}

}  // namespace tenon::detail::platform

void tenon::detail::prepare_new_memory(void* memory, std::size_t bytes) noexcept {
  constexpr std::size_t huge_page = 2 << 20;
  // malloc may take less from its heap, which would keep the advice and be split into ever more mappings by it.
  constexpr std::size_t always_mapped = 32 << 20;
  if (bytes >= always_mapped && std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes - (bytes % huge_page), MADV_HUGEPAGE);
}
