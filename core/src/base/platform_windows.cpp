#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <fstream>
#include <sstream>
#include <tenon/types.hpp>

#include "base/platform.hpp"

namespace tenon::detail::platform {
namespace {

fs::path wide_variable(const char* name) {
  const wchar_t* value = _wgetenv(to_path(name).c_str());
  return value == nullptr ? fs::path() : fs::path(value);
}

/// Windows keeps others from writing a locked range, so it is one that no file reaches.
OVERLAPPED far_byte() {
  OVERLAPPED place{};
  place.OffsetHigh = MAXLONG;
  return place;
}

}  // namespace

const char path_list_separator = ';';

std::string variable(const char* name) { return to_text(wide_variable(name)); }
fs::path home_directory() { return wide_variable("USERPROFILE"); }
fs::path user_config_directory() { return wide_variable("APPDATA"); }
fs::path user_cache_directory() { return wide_variable("LOCALAPPDATA"); }

fs::path system_config_directory() {
  const fs::path shared = wide_variable("ProgramData");
  return shared.empty() ? shared : shared / "tenon";
}

fs::path library_directory() {
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     reinterpret_cast<const wchar_t*>(&path_list_separator), &library);
  std::wstring file(MAXSHORT, L'\0');
  file.resize(GetModuleFileNameW(library, file.data(), MAXSHORT));
  return fs::path(file).parent_path();
}

std::string processor_fingerprint() { return variable("PROCESSOR_IDENTIFIER"); }
std::uint64_t process_id() { return GetCurrentProcessId(); }

// Not thread_local: mingw-w64 may free such a variable before its destructor runs.
std::weak_ptr<ContextState>& current_context() {
  using Slot = std::weak_ptr<ContextState>;
  static const DWORD index = FlsAlloc([](void* slot) { delete static_cast<Slot*>(slot); });
  if (FlsGetValue(index) == nullptr) FlsSetValue(index, new Slot);
  return *static_cast<Slot*>(FlsGetValue(index));
}

ProcessMark::ProcessMark() = default;

// A library's exit handlers run only after Windows has ended every other thread, when nothing can be waited for.
void run_first_at_exit(void (* /*action*/)()) {}
std::shared_ptr<void> preserve_signal_handlers() { return nullptr; }
// The loader refuses such a file by itself.
bool is_truncated_library(const fs::path& /*library*/) { return false; }

// A folder inherits its parent's access list, and the default cache lies in the user's own profile.
std::string prepare_private_directory(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  return error ? error.message() : "";
}

std::string read_private_file(const fs::path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(content).str();
}

bool write_private_file(const fs::path& file, std::string_view content) {
  return (std::ofstream(file, std::ios::binary) << content << std::flush).good();
}

struct FileLock::File {
  HANDLE handle;
};

FileLock::FileLock(const fs::path& file)
    : file_(new File{CreateFileW(file.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                 nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr)}) {}

FileLock::~FileLock() {
  if (file_->handle != INVALID_HANDLE_VALUE) CloseHandle(file_->handle);
}

bool FileLock::try_lock() const {
  OVERLAPPED place = far_byte();
  return LockFileEx(file_->handle, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) != 0 ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

// The one child process is the compiler worker, which exists only for Linux.
struct ChildProcess::Descriptors {};

ChildProcess::ChildProcess(const fs::path& program, Strings /*arguments*/) {
  raise(ErrorKind::unavailable, "{} does not run on Windows", to_text(program));
}

ChildProcess::~ChildProcess() = default;
bool ChildProcess::send(std::string_view /*bytes*/, const Stop& /*stop*/) const { return false; }
bool ChildProcess::receive(std::span<char> /*bytes*/, const Stop& /*stop*/) const { return false; }
bool ChildProcess::has_ended() const { return true; }
std::string ChildProcess::post_mortem() { return {}; }

}  // namespace tenon::detail::platform

// Large pages need a privilege there, and cannot be asked for afterwards.
void tenon::detail::prepare_new_memory(void* /*memory*/, std::size_t /*bytes*/) noexcept {}
