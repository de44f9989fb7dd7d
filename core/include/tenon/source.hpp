// Kernel source, and how to compile it.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <tenon/api.hpp>
#include <utility>
#include <vector>

namespace tenon {

/// `native` is a format of the backend's own. It need not be named for a device that takes nothing else.
enum class Language { opencl_c, cuda, ptx, cubin, spirv, native };

/// "OpenCL C", "CUDA C++", and so on.
TENON_API std::string to_string(Language language);

/// Here as everywhere, paths are UTF-8.
struct Source {
  Source() = default;
  Source(std::string code, std::string file_name = {}) : text(std::move(code)), name(std::move(file_name)) {}
  Source(std::string_view code) : text(code) {}
  Source(const char* code) : text(code == nullptr ? "" : code) {}
  TENON_API static Source from_file(const std::string& path);

  std::string text;
  std::string name;       ///< Diagnostics show it, and its extension tells the language.
  std::string directory;  ///< Searched first for included files.
};

/// What is left unset comes from the engine's defaults, then from the configuration. Lists add to the defaults.
struct CompileOptions {
  std::string entry;                 ///< A kernel's name or name expression. Empty: the source's only kernel.
  std::string device;                ///< A selector, for Engine's calls. Empty: the default device.
  std::optional<Language> language;  ///< Unset: from the file extension, else from the content.
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_paths;
  std::map<std::string, std::string> headers;  ///< Content by name, found before any file.
  std::optional<int> optimization;             ///< 0 to 3.
  std::optional<bool> fast_math;
  std::optional<bool> debug;
  std::optional<bool> line_info;
  std::optional<bool> warnings_as_errors;
  std::optional<std::uint32_t> max_registers;
  std::vector<std::string> extra_flags;
  bool checked = false;              ///< Checks bounds and barriers. Only for devices with `can_check`.
  bool large_shared_memory = false;  ///< Opts into all the local memory that the device can give a group.
  std::optional<std::chrono::nanoseconds> timeout;  ///< For each build, the later ones for other devices too.
  std::stop_token stop;                             ///< For this call alone.
};

}  // namespace tenon
