// Where an engine's settings come from, and what they are.
#pragma once

#include <functional>
#include <string>
#include <tenon/api.hpp>
#include <tenon/source.hpp>
#include <vector>

namespace tenon {

/// A setting from the program itself: `{"backends.cpu.threads", "4"}`. The value is plain text, not YAML. Give a list
/// by repeating its key.
struct SettingOverride {
  std::string key;
  std::string value;
};

enum class LogLevel { debug = 1, info, warn, error };
/// Called from any thread, one call at a time. It must not call Tenon.
using LogReceiver = std::function<void(LogLevel, std::string_view message)>;

/// "/etc/tenon", or on Windows "tenon" in the ProgramData folder.
TENON_API std::string default_system_directory();

struct EngineOptions {
  std::vector<SettingOverride> settings;                      ///< They win over every file and variable.
  CompileOptions compile;                                     ///< Defaults for every build.
  std::string system_directory = default_system_directory();  ///< Holds tenon.yaml and conf.d. Empty: none.
  bool use_environment = true;  ///< Whether to read the user's file and the TENON_ variables.
  LogReceiver log;              ///< Gets the messages that pass `log.level`, in place of standard error.
};

enum class SettingType { boolean, integer, size, string, integer_list, string_list };

/// A setting in force.
struct Setting {
  std::string key;  ///< "cache.max_size"
  SettingType type = SettingType::string;
  /// Each is "true" or "false", a decimal number (a size in bytes), or text. Only a list has more than one, and an
  /// unset value has none.
  std::vector<std::string> values;
  std::string origin;  ///< "FILE:LINE", a variable's name, "program" or "default".
  std::string description;
};

/// Checks one file against the installed plugins, whatever the state of the other files. It throws ConfigurationError,
/// or returns remarks, such as that a backend which the file names is not installed.
TENON_API std::vector<std::string> check_configuration(const std::string& file, const EngineOptions& options = {});

}  // namespace tenon
