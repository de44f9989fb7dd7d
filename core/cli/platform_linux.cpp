#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <memory>
#include <thread>

#include "platform.hpp"
#include "support.hpp"

namespace tenon::cli::platform {
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

/// The list only grows, so that a signal handler can walk it at any time.
struct Leftover {
  std::string file;
  const Leftover* next;
};
std::atomic<const Leftover*> leftovers;
std::string_view fault_text;

void end_on_signal(int number) {
  for (const Leftover* entry = leftovers; entry != nullptr; entry = entry->next) unlink(entry->file.c_str());
  if (number == SIGSEGV || number == SIGBUS) {
    // Several of a kernel's threads may fault at once.
    static std::atomic_flag reported;
    while (reported.test_and_set()) pause();
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, fault_text.data(), fault_text.size());
    _exit(1);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

pid_t start_self(std::vector<std::string> arguments, int output) {
  arguments.insert(arguments.begin(), "tenon");
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  posix_spawn_file_actions_adddup2(&redirections, output, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/proc/self/exe", &redirections, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&redirections);
  if (error != 0) fail("cannot start a child process: {}", std::generic_category().message(error));
  return child;
}

std::string await_child(pid_t child, std::chrono::duration<double> limit) {
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() - start > limit) {
      // It is not waited for, since a process that hangs inside a driver may never end.
      kill(child, SIGKILL);
      return std::format("gave no answer within {} s", limit.count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (WIFSIGNALED(status)) {
    return std::format("crashed with signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0 ? "" : std::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

std::FILE* reserve_standard_output() {
  std::FILE* reserved = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  if (reserved == nullptr) fail("cannot write to standard output: {}", last_system_error());
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return reserved;
}

bool flush_to_disk(const std::filesystem::path& file) {
  const File opened(std::fopen(file.c_str(), "ae"));
  return opened && fsync(fileno(opened.get())) == 0;
}

void handle_fatal_signals(const char* fault_message) {
  fault_text = fault_message;
  for (const int number : {SIGSEGV, SIGBUS, SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) {
    if (std::signal(number, end_on_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

void remove_on_signal(const std::filesystem::path& file) { leftovers = new Leftover{file, leftovers}; }

ChildResult run_self(std::vector<std::string> arguments, std::chrono::duration<double> limit) {
  // Unlike a pipe, a memory file never makes the child wait for a reader.
  const File output(fdopen(memfd_create("output", MFD_CLOEXEC), "r"));
  if (!output) fail("cannot start a child process: {}", last_system_error());
  // An inherited SIG_IGN would discard the child's status.
  std::signal(SIGCHLD, SIG_DFL);
  ChildResult result{.failure = await_child(start_self(std::move(arguments), fileno(output.get())), limit)};
  if (std::fseek(output.get(), 0, SEEK_SET) != 0) fail("cannot read a child's output: {}", last_system_error());
  for (int byte = 0; (byte = std::fgetc(output.get())) != EOF;) result.output += static_cast<char>(byte);
  return result;
}

}  // namespace tenon::cli::platform
