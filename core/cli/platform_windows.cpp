#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <atomic>
#include <future>
#include <memory>

#include "platform.hpp"
#include "support.hpp"

namespace tenon::cli::platform {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// The list only grows, so that a handler can walk it at any time.
struct Leftover {
  std::wstring file;
  const Leftover* next;
};
std::atomic<const Leftover*> leftovers;
const char* fault_text = "";

BOOL WINAPI remove_leftovers(DWORD /*event*/) {
  for (const Leftover* entry = leftovers; entry != nullptr; entry = entry->next) DeleteFileW(entry->file.c_str());
  return FALSE;
}

LONG WINAPI end_on_fault(EXCEPTION_POINTERS* exception) {
  remove_leftovers(0);
  if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_ACCESS_VIOLATION) return EXCEPTION_CONTINUE_SEARCH;
  std::fputs(fault_text, stderr);
  TerminateProcess(GetCurrentProcess(), 1);
  return EXCEPTION_EXECUTE_HANDLER;
}

void require(BOOL started) {
  if (started == FALSE) fail("cannot start a child process: {}", std::system_category().message(GetLastError()));
}

Handle start_self(const std::vector<std::string>& arguments, HANDLE output) {
  std::wstring program(MAXSHORT, L'\0');
  program.resize(GetModuleFileNameW(nullptr, program.data(), MAXSHORT));
  std::wstring line = L"tenon";
  for (const std::string& word : arguments) line += L' ' + to_path(word).native();
  STARTUPINFOW streams{.cb = sizeof streams,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdOutput = output,
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION child{};
  // The child inherits this, and so a crash in it opens no dialog.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  require(CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &streams, &child));
  CloseHandle(child.hThread);
  return {child.hProcess, CloseHandle};
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  auto* console = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  return GetConsoleMode(console, &mode) != 0 && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::FILE* reserve_standard_output() {
  std::FILE* reserved = _fdopen(_dup(_fileno(stdout)), "w");
  if (reserved == nullptr) fail("cannot write to standard output: {}", last_system_error());
  _dup2(_fileno(stderr), _fileno(stdout));
  return reserved;
}

bool flush_to_disk(const std::filesystem::path& file) {
  const int opened = _wopen(file.c_str(), _O_WRONLY);
  if (opened < 0) return false;
  const bool flushed = _commit(opened) == 0;
  return _close(opened) == 0 && flushed;
}

void handle_fatal_signals(const char* fault_message) {
  fault_text = fault_message;
  SetConsoleCtrlHandler(remove_leftovers, TRUE);
  SetUnhandledExceptionFilter(end_on_fault);
}

void remove_on_signal(const std::filesystem::path& file) { leftovers = new Leftover{file, leftovers}; }

ChildResult run_self(std::vector<std::string> arguments, std::chrono::duration<double> limit) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  std::array<HANDLE, 2> ends{};
  require(CreatePipe(&ends[0], &ends[1], &inherited, 0));
  const Handle output(ends[0], CloseHandle);
  const Handle child = start_self(arguments, Handle(ends[1], CloseHandle).get());
  auto text = std::async(std::launch::async, [&] {
    std::string all;
    std::array<char, 4096> part{};
    for (DWORD size = 0; ReadFile(output.get(), part.data(), part.size(), &size, nullptr) != 0;)
      all.append(part.data(), size);
    return all;
  });
  std::string failure;
  const auto milliseconds = static_cast<DWORD>(std::min<double>(limit.count() * 1000, INFINITE));
  if (WaitForSingleObject(child.get(), milliseconds) != WAIT_OBJECT_0) {
    TerminateProcess(child.get(), 1);
    failure = std::format("gave no answer within {} s", limit.count());
  } else if (DWORD status = 0; GetExitCodeProcess(child.get(), &status) != 0 && status != 0) {
    failure = status >= 0xC0000000 ? std::format("crashed with exception {:#x}", status)
                                   : std::format("exited with status {}", status);
  }
  return {text.get(), failure};
}

}  // namespace tenon::cli::platform
