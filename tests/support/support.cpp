#include "support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

namespace tenon::test {
namespace fs = std::filesystem;

namespace {

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

/// Also keeps the drivers' own caches out of the user's home.
const fs::path& process_cache() {
  static const TemporaryDirectory cache;
  static const ScopedVariable pocl("POCL_CACHE_DIR", build_path("tests/pocl-cache"));
  static const ScopedVariable cuda("CUDA_CACHE_PATH", cache.path() / "cuda");
  return cache.path();
}

}  // namespace

fs::path build_path(const std::string& relative) {
  return fs::canonical("/proc/self/exe").parent_path().parent_path().parent_path() / relative;
}

fs::path data_path(const std::string& relative) { return build_path("tests/data") / relative; }

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)), previous_(variable(name_)) {
  set_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, previous_); }

EngineOptions isolated_options(std::vector<SettingOverride> settings) {
  settings.insert(settings.begin(), {"cache.directory", process_cache() / "tenon"});
  if (const auto processor = variable("TENON_TEST_PROCESSOR"))
    settings.insert(settings.begin(), {"backends.cpu.processor", *processor});
  return {.settings = std::move(settings), .system_directory = "", .use_environment = false};
}

std::string endless_source() {
  std::string source = "#define M0\n";
  for (int level = 1; level <= 60; ++level) {
    const std::string lower = " M" + std::to_string(level - 1);
    source.append("#define M").append(std::to_string(level)).append(lower).append(lower).append("\n");
  }
  return source + "kernel void k() { M60 }";
}

testing::AssertionResult throws(ErrorKind kind, const std::vector<std::string>& parts,
                                const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.kind() != kind) {
      return testing::AssertionFailure() << "threw kind " << static_cast<int>(error.kind()) << ": " << message;
    }
    for (const std::string& part : parts) {
      if (!message.contains(part)) {
        return testing::AssertionFailure() << "no \"" << part << "\" in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

void BackendTest::SetUp() {
  const std::string& name = GetParam();
  const bool needs_gpu = name == "cuda" || name == "opencl_gpu";
  try {
    device = engine.device(name == "opencl" ? "opencl:cpu" : name == "opencl_gpu" ? "opencl:gpu" : name);
  } catch (const Unavailable& error) {
    if (needs_gpu && variable("TENON_TEST_REQUIRE_GPU") != "1") GTEST_SKIP() << error.what();
    FAIL() << error.what();
  }
  selector = device.id();
  context = engine.context(device);
  queue = context.default_queue();
}

}  // namespace tenon::test
